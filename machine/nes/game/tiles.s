; The tiles. Pictures are drawn in shades 0 to 3, and each letter sits at its ASCII code.

.macro picture r0, r1, r2, r3, r4, r5, r6, r7
    .repeat 2, plane
        .repeat 8, row
            shade_bits plane, .concat(r0, r1, r2, r3, r4, r5, r6, r7), row * 8
        .endrepeat
    .endrepeat
.endmacro

.macro shade_bits plane, shades, at
    bits .set 0
    .repeat 8, column
        bits .set bits << 1 | (.strat(shades, at + column) >> plane & 1)
    .endrepeat
    .byte bits
.endmacro

.macro letter code, r0, r1, r2, r3, r4, r5, r6
    .res code * 16 - (* - tiles)
    .byte r0, r1, r2, r3, r4, r5, r6
    .res 9
.endmacro

WALL_TILE = 1
DUST_TILE = 2
SHIP_TILE = 3
MINE_TILE = 4
STAR_TILE = 5

.segment "TILES"
tiles:
    .res 16
    picture "33333332", "32222220", "32222220", "32222220", "32222220", "32222220", "32222220", "20000000"
    picture "00000000", "00000000", "00000000", "00020000", "00000000", "00000000", "00000000", "00000000"
    picture "00000222", "00022111", "00211111", "02111122", "02111233", "21112333", "21112333", "21112333"
    picture "00000001", "01000001", "00100222", "00012111", "00021111", "00211122", "00211233", "11211233"
    picture "00000001", "00000001", "00000021", "00000011", "00000213", "00002113", "00211133", "11113333"
    letter '0', $3C, $66, $6E, $76, $66, $66, $3C
    letter '1', $18, $38, $18, $18, $18, $18, $7E
    letter '2', $3C, $66, $06, $0C, $30, $60, $7E
    letter '3', $3C, $66, $06, $1C, $06, $66, $3C
    letter '4', $0C, $1C, $2C, $4C, $7E, $0C, $0C
    letter '5', $7E, $60, $7C, $06, $06, $66, $3C
    letter '6', $1C, $30, $60, $7C, $66, $66, $3C
    letter '7', $7E, $06, $0C, $18, $18, $18, $18
    letter '8', $3C, $66, $66, $3C, $66, $66, $3C
    letter '9', $3C, $66, $66, $3E, $06, $0C, $38
    letter 'A', $3C, $66, $66, $7E, $66, $66, $66
    letter 'B', $7C, $66, $66, $7C, $66, $66, $7C
    letter 'C', $3E, $60, $60, $60, $60, $60, $3E
    letter 'E', $7E, $60, $60, $7C, $60, $60, $7E
    letter 'I', $3C, $18, $18, $18, $18, $18, $3C
    letter 'L', $60, $60, $60, $60, $60, $60, $7E
    letter 'M', $42, $66, $7E, $7E, $66, $66, $66
    letter 'N', $66, $76, $7E, $7E, $6E, $66, $66
    letter 'P', $7C, $66, $66, $7C, $60, $60, $60
    letter 'R', $7C, $66, $66, $7C, $66, $66, $66
    letter 'S', $3E, $60, $60, $3C, $06, $06, $7C
    letter 'T', $7E, $18, $18, $18, $18, $18, $18
    letter 'W', $66, $66, $66, $7E, $7E, $66, $42
