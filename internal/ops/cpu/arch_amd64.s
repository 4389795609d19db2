//go:build !purego

#include "textflag.h"

// ZIP interleaves the fields of a and b: their low halves into a, their high halves into high.
#define ZIP(LOW, HIGH, a, b, high) \
	MOVO a, high; \
	LOW  b, a;    \
	HIGH b, high

// A strip kernel reads a line at a time from SI, BX apart, and writes lines from DI on, AX apart, for CX steps.
#define ARGUMENTS \
	MOVQ dst+0(FP), DI;       \
	MOVQ dstPitch+8(FP), AX;  \
	MOVQ src+16(FP), SI;      \
	MOVQ srcPitch+24(FP), BX; \
	MOVQ steps+32(FP), CX;    \
	LEAQ (AX)(AX*2), R8

#define READ2(a, b) \
	MOVOU (SI), a;       \
	MOVOU (SI)(BX*1), b; \
	LEAQ  (SI)(BX*2), SI

// PAIRS reads 8 bytes of two lines as 8 pairs.
#define PAIRS(a) \
	MOVQ      (SI), a;        \
	MOVQ      (SI)(BX*1), X8; \
	PUNPCKLBW X8, a;          \
	LEAQ      (SI)(BX*2), SI

#define WRITE4(at, a, b, c, d) \
	MOVOU a, (at);       \
	MOVOU b, (at)(AX*1); \
	MOVOU c, (at)(AX*2); \
	MOVOU d, (at)(R8*1)

// TRANSPOSE8 writes the transpose of the 8x8 16-bit fields in X0 to X7. Zipping each line with the one half the
// square further on, once for each bit of the side, transposes a square.
#define TRANSPOSE8 \
	ZIP(PUNPCKLWL, PUNPCKHWL, X0, X4, X8);   \
	ZIP(PUNPCKLWL, PUNPCKHWL, X1, X5, X9);   \
	ZIP(PUNPCKLWL, PUNPCKHWL, X2, X6, X10);  \
	ZIP(PUNPCKLWL, PUNPCKHWL, X3, X7, X11);  \
	ZIP(PUNPCKLWL, PUNPCKHWL, X0, X2, X4);   \
	ZIP(PUNPCKLWL, PUNPCKHWL, X8, X10, X5);  \
	ZIP(PUNPCKLWL, PUNPCKHWL, X1, X3, X6);   \
	ZIP(PUNPCKLWL, PUNPCKHWL, X9, X11, X7);  \
	ZIP(PUNPCKLWL, PUNPCKHWL, X0, X1, X2);   \
	ZIP(PUNPCKLWL, PUNPCKHWL, X4, X6, X3);   \
	ZIP(PUNPCKLWL, PUNPCKHWL, X8, X9, X10);  \
	ZIP(PUNPCKLWL, PUNPCKHWL, X5, X7, X11);  \
	LEAQ (DI)(AX*4), DX;                     \
	WRITE4(DI, X0, X2, X4, X3);              \
	WRITE4(DX, X8, X10, X5, X11)

#define NEXT(step) \
	ADDQ $16, DI; \
	DECQ CX;      \
	JNZ  step

TEXT ·strip1(SB), NOSPLIT, $0-40
	ARGUMENTS

step:
	PAIRS(X0)
	PAIRS(X1)
	PAIRS(X2)
	PAIRS(X3)
	PAIRS(X4)
	PAIRS(X5)
	PAIRS(X6)
	PAIRS(X7)
	TRANSPOSE8
	NEXT(step)
	RET

TEXT ·strip2(SB), NOSPLIT, $0-40
	ARGUMENTS

step:
	READ2(X0, X1)
	READ2(X2, X3)
	READ2(X4, X5)
	READ2(X6, X7)
	TRANSPOSE8
	NEXT(step)
	RET

TEXT ·strip4(SB), NOSPLIT, $0-40
	ARGUMENTS

step:
	READ2(X0, X1)
	READ2(X2, X3)
	ZIP(PUNPCKLLQ, PUNPCKHLQ, X0, X2, X4)
	ZIP(PUNPCKLLQ, PUNPCKHLQ, X1, X3, X5)
	ZIP(PUNPCKLLQ, PUNPCKHLQ, X0, X1, X2)
	ZIP(PUNPCKLLQ, PUNPCKHLQ, X4, X5, X3)
	WRITE4(DI, X0, X2, X4, X3)
	NEXT(step)
	RET

TEXT ·prefetch(SB), NOSPLIT, $0-24
	MOVQ b_base+0(FP), SI
	MOVQ b_len+8(FP), CX
	ADDQ SI, CX
	ANDQ $-64, SI
	JMP  test

line:
	PREFETCHT1 (SI)
	ADDQ       $64, SI

test:
	CMPQ SI, CX
	JB   line
	RET

TEXT ·copyNonTemporal(SB), NOSPLIT, $0-48
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ src_base+24(FP), SI
	ADDQ DI, CX
	JMP  test

line:
	MOVOU  (SI), X0
	MOVOU  16(SI), X1
	MOVOU  32(SI), X2
	MOVOU  48(SI), X3
	MOVNTO X0, (DI)
	MOVNTO X1, 16(DI)
	MOVNTO X2, 32(DI)
	MOVNTO X3, 48(DI)
	ADDQ   $64, SI
	ADDQ   $64, DI

test:
	CMPQ DI, CX
	JB   line
	RET

TEXT ·fence(SB), NOSPLIT, $0-0
	SFENCE
	RET
