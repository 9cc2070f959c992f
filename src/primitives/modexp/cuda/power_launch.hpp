// The launch of a power kernel and its columns, as powers, RSA and the stopwatch all need them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "backend/cuda/piece.hpp"
#include "kernels/cuda/modular.hpp"
#include "primitives/modexp/cuda/launcher.hpp"

namespace gpucrypt::cuda {

/// The job fills `tasks` and, for a tensor kernel, `tiles`.
struct PowerLaunch {
  /// Adds its columns to the layout. The tables get at least `least_table_bytes`, for a later kernel to use.
  PowerLaunch(PieceLayout& layout, const Device& device, const PowerKernel& power_kernel, int number_limbs,
              const LaunchShape& launch_shape, std::size_t task_count, std::size_t least_table_bytes = 0)
      : kernel(power_kernel),
        limbs(number_limbs),
        shape(launch_shape),
        count(task_count),
        tasks(layout.add<Task>(PiecePart::input, count)),
        tiles(layout.add<Tile>(PiecePart::input, uses_tiles(kernel) ? static_cast<std::size_t>(shape.blocks) : 0)),
        tables(layout.add<std::uint8_t>(
            PiecePart::scratch, std::max(Launcher(device, kernel, limbs).scratch_bytes(shape), least_table_bytes))) {}

  void launch(const Piece& piece, const PieceColumn<>& bases, const PieceColumn<>& results,
              std::size_t exponent_bits) const {
    piece.launch<PowerArguments>(kernel, shape,
                                 {.tasks = tasks.on_device(piece),
                                  .tiles = tiles.on_device(piece),
                                  .bases = bases.on_device(piece),
                                  .results = results.on_device(piece),
                                  .tables = tables.on_device(piece),
                                  .count = static_cast<int>(count),
                                  .limbs = limbs,
                                  .exponent_bits = static_cast<int>(exponent_bits)});
  }

  PowerKernel kernel;
  int limbs;
  LaunchShape shape;
  std::size_t count;
  PieceColumn<Task> tasks;
  PieceColumn<Tile> tiles;
  PieceColumn<std::uint8_t> tables;
};

}  // namespace gpucrypt::cuda
