// How a kernel reports bad input to its stream. internal/core/errorqueue.go describes the layout and reads it.
#pragma once
#include "divisor.cuh"

struct ErrorQueue {
  u64 written, limit, mask, dropped, unused[12];
  u64 records[1][16];  // mask + 1 of them
};

struct ErrorSlot {
  u64 failed;
  volatile ErrorQueue* queue;
};

struct ErrorArgs {
  ErrorSlot* slot;
  u64 launch;
  u64 dst[5];  // which elements the error spoils

  // report writes a record, unless another thread of the launch has.
  INLINE void report(u64 a, u64 b, u64 c) const {
    if (atomicExch(&slot->failed, launch) == launch) return;
    volatile ErrorQueue* q = slot->queue;
    u64 written = q->written;
    if (written >= q->limit) {
      q->dropped = launch;
      return;
    }
    volatile u64* record = q->records[0] + 16 * (written & q->mask);
    record[0] = launch;
    for (int i = 0; i < 5; i++) record[1 + i] = dst[i];
    record[6] = a, record[7] = b, record[8] = c;
    __threadfence_system();
    q->written = written + 1;
  }
};
