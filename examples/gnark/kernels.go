package main

import (
	"github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
)

//go:generate go tool goptx

// multiply sets dst to the products of a and b.
//
//purecuda:for i
func multiply(i int, dst, a, b []fr.Element) { dst[i].Mul(&a[i], &b[i]) }

func one() fr.Element { return fr.One() }

//purecuda:operator identity=one commutative
func mul(a, b fr.Element) fr.Element { return *a.Mul(&a, &b) }

// plus adds two points. Its Op, like that of mul, serves algo.Reduce and algo.Scan.
//
//purecuda:operator commutative
func plus(p, q bn254.G1Jac) bn254.G1Jac { return *p.AddAssign(&q) }

// product multiplies the elements of x together.
//
//purecuda:for i reduce=mul
func product(i int, x []fr.Element) fr.Element { return x[i] }

// invert replaces each element by its inverse. That has a fallback through math/big, which is never needed.
//
//purecuda:for i lenient
func invert(i int, x []fr.Element) { x[i].Inverse(&x[i]) }

// addPoints adds q to p, point by point.
//
//purecuda:for i
func addPoints(i int, p, q []bn254.G2Jac) { p[i].AddAssign(&q[i]) }
