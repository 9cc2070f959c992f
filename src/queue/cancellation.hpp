#pragma once

#include <pthread.h>

namespace gpucrypt::detail {

/// pthread_cancel() unwinds its thread at the next call that may block, which aborts the process if that is inside a
/// noexcept function. While one of these exists, a cancellation stays pending.
class CancellationDeferred {
 public:
  CancellationDeferred() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before_); }
  CancellationDeferred(const CancellationDeferred&) = delete;
  CancellationDeferred& operator=(const CancellationDeferred&) = delete;
  ~CancellationDeferred() { pthread_setcancelstate(before_, nullptr); }

  /// For a call during which the program's own code runs on this thread.
  template <class Call>
  void lift_during(const Call& call) {
    pthread_setcancelstate(before_, nullptr);
    call();
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before_);
  }

 private:
  int before_ = PTHREAD_CANCEL_ENABLE;
};

}  // namespace gpucrypt::detail
