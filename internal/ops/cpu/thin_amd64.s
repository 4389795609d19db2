//go:build !purego

#include "textflag.h"

TEXT ·shuffle(SB), NOSPLIT, $0-72
	MOVQ dst_first+0(FP), DI
	MOVQ dst_apart+8(FP), R8
	MOVQ src_first+24(FP), SI
	MOVQ src_apart+32(FP), R9
	MOVQ n+56(FP), R10
	MOVQ steps+64(FP), CX

step:
	MOVQ masks+48(FP), R11
	MOVQ DI, DX
	MOVQ R10, AX

output:
	PXOR X0, X0
	MOVQ SI, R12
	MOVQ R10, BX

input:
	MOVOU  (R12), X1
	MOVOU  (R11), X2
	PSHUFB X2, X1
	POR    X1, X0
	ADDQ   R9, R12
	ADDQ   $16, R11
	DECQ   BX
	JNZ    input

	MOVOU X0, (DX)
	ADDQ  R8, DX
	DECQ  AX
	JNZ   output

	ADDQ dst_step+16(FP), DI
	ADDQ src_step+40(FP), SI
	DECQ CX
	JNZ  step
	RET
