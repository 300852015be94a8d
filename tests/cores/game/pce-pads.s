; A PC Engine game for Contra Link's tests. It has no picture. Again and again, it reads the buttons I, II, Select and Run
; of four pads through the multitap, and adds them to a sum.

.setcpu "huc6280"

pads = $10              ; A byte for each pad.
sum  = $20

JOYPAD = $1000
SELECT = 1              ; Its rising edge moves the multitap on to the next pad. While it is low, the buttons are read.
CLEAR  = 2

.segment "CODE"
reset:  sei
        lda #$FF        ; The hardware's page.
        tam #%01
        lda #$F8        ; RAM.
        tam #%10
again:  lda #SELECT
        sta JOYPAD
        lda #SELECT | CLEAR
        sta JOYPAD
        clx
:       lda #SELECT
        sta JOYPAD
        stz JOYPAD
        lda JOYPAD
        eor #$FF
        and #$0F
        sta pads,x
        adc sum
        sta sum
        inx
        cpx #4
        bne :-
        bra again

.segment "VECTORS"
        .word reset
