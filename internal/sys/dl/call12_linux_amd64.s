//go:build !nocuda && !android && !purego

#include "textflag.h"

GLOBL ·trampolineAddr(SB), NOPTR|RODATA, $8
DATA ·trampolineAddr(SB)/8, $trampoline<>(SB)

// trampoline is a C function whose one argument, in DI, points to a call12.
// System V passes six arguments in registers and the rest on the stack.
TEXT trampoline<>(SB), NOSPLIT|NOFRAME, $0
	SUBQ $56, SP // six words, and one to align the stack to 16 bytes
	MOVQ 56(DI), AX
	MOVQ AX, 0(SP)
	MOVQ 64(DI), AX
	MOVQ AX, 8(SP)
	MOVQ 72(DI), AX
	MOVQ AX, 16(SP)
	MOVQ 80(DI), AX
	MOVQ AX, 24(SP)
	MOVQ 88(DI), AX
	MOVQ AX, 32(SP)
	MOVQ 96(DI), AX
	MOVQ AX, 40(SP)
	MOVQ 0(DI), R11
	MOVQ 16(DI), SI
	MOVQ 24(DI), DX
	MOVQ 32(DI), CX
	MOVQ 40(DI), R8
	MOVQ 48(DI), R9
	MOVQ 8(DI), DI
	CALL R11
	ADDQ $56, SP
	RET

GLOBL ·storeResultAddr(SB), NOPTR|RODATA, $8
DATA ·storeResultAddr(SB)/8, $storeResult<>(SB)

// storeResult is trampoline, and then puts the result in the place of the function's address.
TEXT storeResult<>(SB), NOSPLIT|NOFRAME, $0
	SUBQ $8, SP
	MOVQ DI, 0(SP)
	CALL trampoline<>(SB)
	MOVQ 0(SP), DI
	MOVQ AX, 0(DI)
	ADDQ $8, SP
	RET

GLOBL ·trampoline24Addr(SB), NOPTR|RODATA, $8
DATA ·trampoline24Addr(SB)/8, $trampoline24<>(SB)

// PASS puts two arguments on the stack, which starts with the seventh.
#define PASS(n) \
	MOVUPS (8*n)(DI), X0; \
	MOVUPS X0, (8*(n-7))(SP)

// trampoline24 is trampoline for a call24.
TEXT trampoline24<>(SB), NOSPLIT|NOFRAME, $0
	SUBQ $152, SP // 18 words, and one to align the stack
	PASS(7)
	PASS(9)
	PASS(11)
	PASS(13)
	PASS(15)
	PASS(17)
	PASS(19)
	PASS(21)
	PASS(23)
	MOVQ 0(DI), R11
	MOVQ 16(DI), SI
	MOVQ 24(DI), DX
	MOVQ 32(DI), CX
	MOVQ 40(DI), R8
	MOVQ 48(DI), R9
	MOVQ 8(DI), DI
	CALL R11
	ADDQ $152, SP
	RET
