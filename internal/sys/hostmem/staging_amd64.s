//go:build !purego

#include "textflag.h"

// These need only SSE2, which every amd64 has. A processor without CLDEMOTE takes it for a no-op.

#define COPY_LINE(from, to, STORE) \
	PREFETCHT0 256 from;  \
	MOVOU      0 from, X0;  \
	MOVOU      16 from, X1; \
	MOVOU      32 from, X2; \
	MOVOU      48 from, X3; \
	STORE      X0, 0 to;    \
	STORE      X1, 16 to;   \
	STORE      X2, 32 to;   \
	STORE      X3, 48 to

#define DEMOTE_LINE(from, to) \
	PREFETCHT0 256 to;         \
	COPY_LINE(from, to, MOVO); \
	CLDEMOTE   0 to

#define STREAM_LINE(from, to) COPY_LINE(from, to, MOVNTO)

// FOUR_RUNS copies CX bytes of four runs, from SI with pitch R9 to DI with pitch R8.
#define FOUR_RUNS(LINE) \
	LEAQ (R8)(R8*2), R10;           \
	LEAQ (R9)(R9*2), R11;           \
loop:                               \
	LINE((SI), (DI));               \
	LINE((SI)(R9*1), (DI)(R8*1));   \
	LINE((SI)(R9*2), (DI)(R8*2));   \
	LINE((SI)(R11*1), (DI)(R10*1)); \
	ADDQ $64, SI;                   \
	ADDQ $64, DI;                   \
	SUBQ $64, CX;                   \
	JNZ  loop

// func demoteFourRuns(dst *byte, dstPitch int, src *byte, srcPitch, width int)
TEXT ·demoteFourRuns(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ dstPitch+8(FP), R8
	MOVQ src+16(FP), SI
	MOVQ srcPitch+24(FP), R9
	MOVQ width+32(FP), CX
	FOUR_RUNS(DEMOTE_LINE)
	RET

// func streamFourRuns(dst *byte, dstPitch int, src *byte, srcPitch, width int)
TEXT ·streamFourRuns(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ dstPitch+8(FP), R8
	MOVQ src+16(FP), SI
	MOVQ srcPitch+24(FP), R9
	MOVQ width+32(FP), CX
	FOUR_RUNS(STREAM_LINE)
	RET

// func prefetchRun(run *byte, width int)
TEXT ·prefetchRun(SB), NOSPLIT, $0-16
	MOVQ run+0(FP), SI
	MOVQ width+8(FP), CX

loop:
	PREFETCHT1 (SI)
	ADDQ       $64, SI
	SUBQ       $64, CX
	JG         loop
	RET

// func storeFence()
TEXT ·storeFence(SB), NOSPLIT, $0-0
	SFENCE
	RET
