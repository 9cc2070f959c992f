// The fixed-window method, one item a thread. No branch or address depends on a base, exponent or modulus.
#pragma once

#include "kernels/cuda/thread/product.cuh"
#include "kernels/cuda/warp/team_arithmetic.cuh"

namespace gpucrypt::cuda {

/// The steps of a power, numbered so that one loop can hold the only copy of each routine. Those below 0 fill the
/// table, step 0 starts from the highest digit, and the last leaves Montgomery form.
template <int Window>
class Schedule {
 public:
  static constexpr int kEntries = 1 << Window;
  static constexpr int kFirst = 1 - kEntries;

  DEVICE explicit Schedule(int exponent_bits)
      : last_(exponent_bits > 0 ? (exponent_bits - 1) / Window * (Window + 1) + 1 : 1) {}

  DEVICE int last() const { return last_; }
  DEVICE bool squares(int step) const { return (step > 0) & (step < last_) & (step % (Window + 1) != 0); }

  /// The table entry to multiply by, which is secret.
  DEVICE u32 digit(int step, const u32* exponent) const {
    if (step < 0) return 1;
    const u32 position = static_cast<u32>(last_ - step) / (Window + 1) * Window;
    return funnel_right(exponent[position / 32], exponent[position / 32 + 1], position % 32) % kEntries;
  }

  /// All ones if the two are equal, else zero.
  DEVICE static u32 mask(u32 entry, u32 digit) { return static_cast<int>((entry ^ digit) - 1) >> 31; }

 private:
  int last_;
};

/// The chunks in a warp's table, which lie as [entry - 1][chunk][lane] so that loads coalesce.
template <int N, int Window>
inline constexpr int kTableChunks = ((1 << Window) - 1) * (N / 4) * kWarpSize;

template <int N, int Window>
DEVICE Chunk* table_of(const PowerArguments& batch, u32 thread) {
  return static_cast<Chunk*>(batch.tables) + std::size_t{thread / kWarpSize} * kTableChunks<N, Window> +
         thread % kWarpSize;
}

/// column = entry `digit` of the table, whose entry 0 is `one`. It reads them all.
template <int N, int Window>
DEVICE void look_up(Chunk* column, const Chunk* table, const Chunk* one, u32 digit) {
  constexpr int kAtOnce = Window > 3 ? 1 : 2;  // chunks, for about 16 loads in flight
  ROLLED for (int first = 0; first < N / 4; first += kAtOnce) {
    UNROLL for (int c = 0; c < kAtOnce; ++c) {
      Chunk y = one[c];
      UNROLL for (int entry = 1; entry < Schedule<Window>::kEntries; ++entry) {
        const Chunk v = load_global_volatile(table + ((entry - 1) * (N / 4) + c) * kWarpSize);
        const u32 keep = Schedule<Window>::mask(entry, digit);
        y = {choose(keep, v.x, y.x), choose(keep, v.y, y.y), choose(keep, v.z, y.z), choose(keep, v.w, y.w)};
      }
      column[c * kPitch] = y;
    }
    table += kAtOnce * kWarpSize;
    column += kAtOnce * kPitch;
    one += kAtOnce;
  }
}

/// x = x^exponent mod m, below m. `item` gives the thread's exponent(), record(), column() and table(), and its
/// reduce(x) is the Montgomery reduction of (x : column), by the record's R.
template <int N, int Window, class Products = Schoolbook, class Item>
DEVICE void fixed_window_power(u32 (&x)[N], int exponent_bits, const Item& item) {
  const auto constant = [&](int offset) { return chunks(item.record() + offset); };
  constexpr Record kRecord{N};
  const Schedule<Window> schedule(exponent_bits);
  Chunk* column = item.column();
  ROLLED for (int step = schedule.kFirst; step <= schedule.last(); ++step) {
    if (schedule.squares(step)) {
      Products::square(x, column);
    } else {
      if (step == schedule.kFirst) {
        const Chunk* r_squared = constant(kRecord.r_squared());
        UNROLL for (int c = 0; c < N / 4; ++c) column[c * kPitch] = r_squared[c];
      } else if (step == schedule.last()) {
        UNROLL for (int c = 0; c < N / 4; ++c) column[c * kPitch] = {c == 0, 0, 0, 0};
      } else {
        look_up<N, Window>(column, item.table(), constant(kRecord.one()), schedule.digit(step, item.exponent()));
      }
      if (step == 0) load(x, constant(kRecord.one()));
      Products::multiply(x, column);
    }
    item.reduce(x);
    if (step < 0) store(item.table() + (step - schedule.kFirst) * (N / 4) * kWarpSize, x, kWarpSize);
  }
  u32 m[N];
  load(m, constant(0));
  reduce_once(SingleLane{}, x, m);
}

}  // namespace gpucrypt::cuda
