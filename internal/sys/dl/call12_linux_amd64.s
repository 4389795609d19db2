//go:build !nocuda && !android && !purego

#include "go_asm.h"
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

GLOBL ·runBatchAddr(SB), NOPTR|RODATA, $8
DATA ·runBatchAddr(SB)/8, $runBatch<>(SB)

// runBatch is a C function whose one argument points to a batch. It is batch.run of call12_other.go.
// BX holds the batch, R12 the step and R13 its index; C functions keep all three, so this one must too.
TEXT runBatch<>(SB), NOSPLIT|NOFRAME, $0
	SUBQ $40, SP // two arguments and three registers, which aligns the stack
	MOVQ BX, 16(SP)
	MOVQ R12, 24(SP)
	MOVQ R13, 32(SP)
	MOVQ DI, BX
	MOVQ batch_steps(BX), R12
	XORL R13, R13

loop:
	CMPQ R13, (batch_steps+8)(BX)
	JGE  done
	MOVQ step_after(R12), AX
	CMPQ AX, batch_failed(BX)
	JGT  next
	MOVQ (step_args+48)(R12), AX
	MOVQ AX, 0(SP)
	MOVQ (step_args+56)(R12), AX
	MOVQ AX, 8(SP)
	MOVQ (step_args+0)(R12), DI
	MOVQ (step_args+8)(R12), SI
	MOVQ (step_args+16)(R12), DX
	MOVQ (step_args+24)(R12), CX
	MOVQ (step_args+32)(R12), R8
	MOVQ (step_args+40)(R12), R9
	MOVQ step_addr(R12), R11
	CALL R11
	TESTL AX, AX
	JEQ  next
	CMPQ R13, batch_failed(BX)
	JGE  next
	MOVL AX, AX
	MOVQ R13, batch_failed(BX)
	MOVQ AX, batch_status(BX)

next:
	ADDQ $step__size, R12
	INCQ R13
	JMP  loop

done:
	MOVQ 16(SP), BX
	MOVQ 24(SP), R12
	MOVQ 32(SP), R13
	ADDQ $40, SP
	RET
