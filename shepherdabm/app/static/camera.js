/** Maps metres to pixels, with north up. It follows the flock, frames the field, or stays put. */
class Camera {
  mode = "flock";
  zoom = 1; // the user's own, on top of the mode's
  x = 0;
  y = 0;
  scale = 0; // pixels to a metre; 0 jumps straight to the next target

  /** Glide toward a box [left, bottom, right, top]. Returns whether it is still moving. */
  aim([left, bottom, right, top], width, height) {
    Object.assign(this, { width, height });
    if (this.mode === "free") return false;
    const fit = Math.min((width - 70) / (right - left), (height - 130) / (top - bottom));
    const [x, y, scale] = [(left + right) / 2, (bottom + top) / 2, Math.max(fit, 1e-6) * this.zoom];
    const gap = Math.hypot(x - this.x, y - this.y) * scale;
    // It hurries when the target is about to leave the picture, as after a jump in time.
    const pace = this.scale ? Math.min(0.1 + (gap / height) ** 2, 1) : 1;
    this.x += (x - this.x) * pace;
    this.y += (y - this.y) * pace;
    this.scale = this.scale ? this.scale * (scale / this.scale) ** pace : scale;
    return gap > 0.3 || Math.abs(Math.log(scale / this.scale)) > 0.002;
  }

  toScreen(x, y) {
    return [this.width / 2 + (x - this.x) * this.scale, this.height / 2 - (y - this.y) * this.scale];
  }

  toField(right, down) {
    return [this.x + (right - this.width / 2) / this.scale, this.y - (down - this.height / 2) / this.scale];
  }

  pan(right, down) {
    this.mode = "free";
    this.x -= right / this.scale;
    this.y += down / this.scale;
  }

  /** About the middle, or about a place on the screen, which ends following so that it stays put. */
  magnify(factor, about = null) {
    if (!this.scale) return;
    const zoom = Math.min(Math.max(this.zoom * factor, 0.02), 50);
    const held = about && this.toField(...about);
    this.scale *= zoom / this.zoom;
    this.zoom = zoom;
    if (!about) return;
    const [x, y] = this.toScreen(...held);
    this.pan(about[0] - x, about[1] - y);
  }
}
