const ROOM = 0.9; // of the picture that the target fills, which leaves some to glide in

/** Maps metres to pixels, with north up. It follows the flock, frames the field, or stays put. */
class Camera {
  mode = "flock";
  zoom = 1; // the user's own, on top of the mode's
  x = 0;
  y = 0;
  scale = 0; // pixels to a metre; 0 jumps straight to the next target
  middle = [0, 0]; // of the part of the picture that is not covered

  /**
   * Glide toward a box [left, bottom, right, top], which is to fit between the pixels that are
   * covered `above` and `below`. Returns whether it is still moving.
   */
  aim([left, bottom, right, top], width, height, above, below) {
    Object.assign(this, { width, height, above, middle: [width / 2, (height + above - below) / 2] });
    if (this.mode === "free") return false;
    const [across, up] = [Math.max(width - 16, 1), Math.max(height - above - below - 16, 1)];
    const tightest = Math.min(across / (right - left), up / (top - bottom)) * this.zoom;
    const scale = ROOM * tightest;
    const [x, y] = [(left + right) / 2, (bottom + top) / 2];
    const gap = Math.hypot(x - this.x, y - this.y) * scale;
    // It hurries when the target is far off, as after a jump in time.
    const pace = this.scale ? Math.min(0.1 + (gap / height) ** 2, 1) : 1;
    this.x += (x - this.x) * pace;
    this.y += (y - this.y) * pace;
    this.scale = this.scale ? this.scale * (scale / this.scale) ** pace : scale;
    if (this.mode === "flock" && this.zoom <= 1) {
      // However fast they go, it never lags so far that one leaves the picture.
      this.scale = Math.min(this.scale, tightest);
      const near = (value, middle, slack) => Math.min(Math.max(value, middle - slack), middle + slack);
      this.x = near(this.x, x, (across / this.scale - (right - left)) / 2);
      this.y = near(this.y, y, (up / this.scale - (top - bottom)) / 2);
    }
    return gap > 0.3 || Math.abs(Math.log(scale / this.scale)) > 0.002;
  }

  toScreen(x, y) {
    return [this.middle[0] + (x - this.x) * this.scale, this.middle[1] - (y - this.y) * this.scale];
  }

  toField(right, down) {
    const [x, y] = this.middle;
    return [this.x + (right - x) / this.scale, this.y - (down - y) / this.scale];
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
