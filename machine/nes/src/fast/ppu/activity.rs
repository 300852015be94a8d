//! What the PPU is doing, as far as that decides which shortcuts are exact.

use tetanes_core::ppu::Ppu;

use super::position::{self, POST_RENDER_LINE, time_of};
use crate::fast::clock::Time;

/// Whether the CPU's last writes have taken effect. A change of rendering or of the VRAM address takes two dots.
pub(super) fn is_settled(ppu: &Ppu) -> bool {
    !ppu.mask_pending_rendering_update && ppu.scroll.delay_v_cycles == 0
}

/// The engine lets the VRAM address carry into a 16th bit, which then leaks into pattern addresses. No shortcut follows that.
pub(super) fn has_16th_address_bit(ppu: &Ppu) -> bool {
    ppu.scroll.v >= 0x8000
}

/// Whether this line fetches tiles or evaluates sprites. On PAL, the later lines of the vertical blank evaluate.
pub(super) fn is_busy(ppu: &Ppu) -> bool {
    ppu.mask_rendering_enabled && (ppu.is_render_scanline || ppu.is_pal_spr_eval_scanline)
}

/// Until when the PPU neither uses sprite memory nor changes its open bus by itself.
pub(in crate::fast) fn idle_until(ppu: &Ppu) -> Time {
    if is_busy(ppu) || !is_settled(ppu) {
        return 0;
    }
    let is_pal_blank = ppu.mask_rendering_enabled && ppu.region.is_pal() && ppu.scanline >= POST_RENDER_LINE;
    let line = if is_pal_blank { position::FIRST_PAL_EVALUATION_LINE } else { ppu.prerender_scanline };
    time_of(ppu, line, 0)
}
