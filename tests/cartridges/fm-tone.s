; For mapper 85. Holds one plain note of 440 Hz on the VRC7's FM chip, and leaves the console's own channels silent.

.segment "HEADER"
    .byte "NES", $1A, 1, 1, $50, $50, 0, 0, 0, 0, 0, 0, 0, 0

.code
start:
    sei
    ldx #0
@next:
    lda writes, x
    sta $9010
    lda writes + 1, x
    sta $9030
    inx
    inx
    cpx #writes_end - writes
    bne @next
idle:
    jmp idle

; Each is a register and its value.
writes:
    .byte $00, $21, $01, $21    ; both operators sustain, at the note's own frequency
    .byte $02, $3F, $04, $00    ; the modulator is at its quietest, and never starts
    .byte $05, $F0, $07, $00    ; the carrier starts at once, and never decays
    .byte $30, $00              ; this instrument, at full volume
    .byte $10, $22, $20, $19    ; key on: 290 * 49,716 / 2^(19 - 4) = 440 Hz
writes_end:

.segment "VECTORS"
    .addr start, start, start
