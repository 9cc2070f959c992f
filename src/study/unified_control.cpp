#include <cstddef>
#include <cstdint>

#include "study/unified_core.hpp"

namespace gpucrypt::study {
namespace {

// The paper's stages 0 to 6, in order.
enum class Stage : std::uint8_t { set_up, first_product, quotient, first_reduction, column, write, write_top, done };

// A stage sees only the registers, and the words that an earlier stage asked the memories for.
class Machine {
 public:
  Machine(const UnifiedCore& core, const Words& a, const Words& b, const Words& m)
      : core_(core), a_(a), b_(b), m_(m), c_(m.size()), n_(m.size() - 1), m0_prime_(core.quotient_factor(m[0])) {}

  [[nodiscard]] const Words& c() const { return c_; }

  // One clock cycle. Returns the stage of the next.
  Stage clock(Stage stage) {
    switch (stage) {
      case Stage::set_up:
        i_ = j_ = 0;
        fetch_operands();
        return Stage::first_product;
      case Stage::first_product:
        cs_ = core_.multiply_add(c_word_, a_word_, b_word_);
        return Stage::quotient;
      case Stage::quotient:
        u_ = core_.low(core_.multiply_add(0, core_.low(cs_), m0_prime_));
        m_word_ = m_[0];
        return Stage::first_reduction;
      case Stage::first_reduction:
        cs_ = core_.multiply_add(cs_, m_word_, u_);
        return next_column();
      case Stage::column:
        cs_ =
            core_.add(core_.multiply_add(c_word_, a_word_, b_word_), core_.multiply_add(core_.carry(cs_), m_word_, u_));
        return Stage::write;
      case Stage::write:
        c_[i_ - 1] = core_.low(cs_);
        return i_ < n_ ? next_column() : Stage::write_top;
      case Stage::write_top:
        c_[i_] = core_.low(core_.carry(cs_));
        i_ = 0;
        if (++j_ == n_) break;
        fetch_operands();
        return Stage::first_product;
      case Stage::done:
        break;
    }
    return Stage::done;
  }

 private:
  void fetch_operands() {
    a_word_ = a_[i_];
    b_word_ = b_[j_];
    c_word_ = c_[i_];
  }

  Stage next_column() {
    m_word_ = m_[++i_];
    fetch_operands();
    return Stage::column;
  }

  const UnifiedCore& core_;
  const Words& a_;
  const Words& b_;
  const Words& m_;
  Words c_;
  std::size_t n_;

  std::uint16_t m0_prime_;
  std::size_t i_ = 0;
  std::size_t j_ = 0;
  UnifiedCore::Sum cs_ = 0;
  std::uint16_t u_ = 0;
  std::uint16_t a_word_ = 0;
  std::uint16_t b_word_ = 0;
  std::uint16_t c_word_ = 0;
  std::uint16_t m_word_ = 0;
};

}  // namespace

Simulation step_control_stages(const UnifiedCore& core, const Words& a, const Words& b, const Words& m) {
  Machine machine(core, a, b, m);
  std::uint64_t cycles = 0;
  for (Stage stage = Stage::set_up; stage != Stage::done; stage = machine.clock(stage)) ++cycles;
  return {.product = machine.c(), .cycles = cycles};
}

}  // namespace gpucrypt::study
