// between_waves.cu: counts the outcomes of a wave, and resets its memory for the next. A warp serves one instance.
#include "wave_arguments.h"

namespace dogcat::wave {

template <typename T>
__device__ T* at(u64 address) {
  return reinterpret_cast<T*>(address);
}

__device__ u32 lane() { return threadIdx.x % 32; }

__device__ u32 key_word(const BetweenArguments& arguments, u64 memory, const Record& record, u32 index) {
  if (index < key_header_words) return index == 0 ? record.stop : record.threads;
  const Word word = at<Word>(arguments.words)[index - key_header_words];
  const u64 address = memory + word.offset;
  return word.bytes == 4   ? *at<u32>(address)
         : word.bytes == 2 ? *at<unsigned short>(address)
                           : *at<unsigned char>(address);
}

// An outcome that the host has not seen yet goes to the log whole, and the host leaves room for them all.
__device__ void count(const BetweenArguments& arguments, u64 memory, const Record& record, u32* block_counts) {
  for (u32 known = 0; known < arguments.known_count; ++known) {
    bool same = true;
    for (u32 index = lane(); index < arguments.key_words; index += 32) {
      same &=
          key_word(arguments, memory, record, index) == at<u32>(arguments.known)[known * arguments.key_words + index];
    }
    if (!__all_sync(~0U, same)) continue;
    if (lane() == 0) atomicAdd(&block_counts[known], 1);
    return;
  }
  const u64 entry =
      __shfl_sync(~0U, lane() == 0 ? atomicAdd(at<u64>(arguments.counts) + most_known_outcomes, 1) : 0, 0);
  for (u32 index = lane(); index < arguments.key_words; index += 32) {
    at<u32>(arguments.log)[entry * arguments.key_words + index] = key_word(arguments, memory, record, index);
  }
}

__device__ void reset(const BetweenArguments& arguments, u64 memory, Record& record) {
  const uint4* image = at<uint4>(arguments.image);
  for (u32 number = 0; number < arguments.slot_count; ++number) {
    const Span slot = at<Span>(arguments.slots)[number];
    for (u32 index = lane(); index < slot.bytes / 16; index += 32)
      at<uint4>(memory + slot.offset)[index] = image[index];
    image += slot.bytes / 16;
  }
  if (lane() != 0) return;
  u32 now;
  asm volatile("mov.u32 %0, %%globaltimer_lo;" : "=r"(now));
  record = {0, 0, now, 0, 0, 0};
}

extern "C" __global__ void __launch_bounds__(32 * instances_in_a_block)
    between_waves(const BetweenArguments arguments) {
  __shared__ u32 counts[most_known_outcomes];
  if (threadIdx.x < most_known_outcomes) counts[threadIdx.x] = 0;
  __syncthreads();
  const u32 instance = blockIdx.x * instances_in_a_block + threadIdx.x / 32;
  const u64 memory = arguments.memory + instance * arguments.instance_bytes;
  Record* const record = at<Record>(arguments.records) + instance;
  if (instance < arguments.finished) count(arguments, memory, *record, counts);
  __syncthreads();
  if (instance < arguments.width) reset(arguments, memory, *record);
  if (threadIdx.x < most_known_outcomes && counts[threadIdx.x] != 0)
    atomicAdd(at<u64>(arguments.counts) + threadIdx.x, counts[threadIdx.x]);
}

}  // namespace dogcat::wave
