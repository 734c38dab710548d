#include "textflag.h"

// Register 0 holds both factors, and registers 1 to 15 the sums. All are zero.

#define FIVE(op, factor, a, b, c, d, e) \
	op factor, factor, a; op factor, factor, b; op factor, factor, c; op factor, factor, d; op factor, factor, e

// DOT is VDPBF16PS Z0, Z0, Zn, which the assembler does not know.
#define DOT(n) \
	BYTE $0x62; BYTE $(0xF2 - ((n)&8)*16); BYTE $0x7E; BYTE $0x48; BYTE $0x52; BYTE $(0xC0 + ((n)&7)*8)

#define BEGIN MOVQ turns+0(FP), CX; VZEROALL
#define REPEAT DECQ CX; JNZ turn; VZEROUPPER; RET

// func loopAVX2(turns int)
TEXT ·loopAVX2(SB), NOSPLIT, $0-8
	BEGIN

turn:
	FIVE(VFMADD231PS, Y0, Y1, Y2, Y3, Y4, Y5)
	FIVE(VFMADD231PS, Y0, Y6, Y7, Y8, Y9, Y10)
	FIVE(VFMADD231PS, Y0, Y11, Y12, Y13, Y14, Y15)
	REPEAT

// func loopAVX512(turns int)
TEXT ·loopAVX512(SB), NOSPLIT, $0-8
	BEGIN

turn:
	FIVE(VFMADD231PS, Z0, Z1, Z2, Z3, Z4, Z5)
	FIVE(VFMADD231PS, Z0, Z6, Z7, Z8, Z9, Z10)
	FIVE(VFMADD231PS, Z0, Z11, Z12, Z13, Z14, Z15)
	REPEAT

// func loopBFloat16(turns int)
TEXT ·loopBFloat16(SB), NOSPLIT, $0-8
	BEGIN

turn:
	DOT(1); DOT(2); DOT(3); DOT(4); DOT(5)
	DOT(6); DOT(7); DOT(8); DOT(9); DOT(10)
	DOT(11); DOT(12); DOT(13); DOT(14); DOT(15)
	REPEAT
