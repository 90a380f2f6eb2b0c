// between_waves.cu: counts the outcomes of a wave, and resets its memory for the next. A block serves one instance.
#include "wave_arguments.h"

namespace dogcat::wave {

template <typename T>
__device__ T* at(u64 address) {
  return reinterpret_cast<T*>(address);
}

__device__ u32 key_word(const BetweenArguments& arguments, u64 memory, const Record& record, u32 index) {
  if (index < key_header_words) return index == 0 ? record.stop : record.threads;
  const Word word = at<Word>(arguments.words)[index - key_header_words];
  const u64 address = memory + word.offset;
  return word.bytes == 4   ? *at<u32>(address)
         : word.bytes == 2 ? *at<unsigned short>(address)
                           : *at<unsigned char>(address);
}

// An outcome that the host has not seen yet goes to the log whole, and the host leaves room for them all.
__device__ void count(const BetweenArguments& arguments, u64 memory, const Record& record) {
  __shared__ u64 entry;
  u32 known = 0;
  for (; known < arguments.known_count; ++known) {
    bool same = true;
    for (u32 index = threadIdx.x; index < arguments.key_words; index += blockDim.x) {
      same &=
          key_word(arguments, memory, record, index) == at<u32>(arguments.known)[known * arguments.key_words + index];
    }
    if (__syncthreads_and(same)) break;
  }
  const bool is_new = known == arguments.known_count;
  if (threadIdx.x == 0) entry = atomicAdd(at<u64>(arguments.counts) + (is_new ? most_known_outcomes : known), 1);
  if (!is_new) return;
  __syncthreads();
  for (u32 index = threadIdx.x; index < arguments.key_words; index += blockDim.x) {
    at<u32>(arguments.log)[entry * arguments.key_words + index] = key_word(arguments, memory, record, index);
  }
}

extern "C" __global__ void between_waves(const BetweenArguments arguments) {
  const u64 memory = arguments.memory + blockIdx.x * arguments.instance_bytes;
  Record& record = at<Record>(arguments.records)[blockIdx.x];
  if (blockIdx.x < arguments.finished) count(arguments, memory, record);
  __syncthreads();
  const uint4* image = at<uint4>(arguments.image);
  for (u32 number = 0; number < arguments.slot_count; ++number) {
    const Span slot = at<Span>(arguments.slots)[number];
    for (u32 index = threadIdx.x; index < slot.bytes / 16; index += blockDim.x) {
      at<uint4>(memory + slot.offset)[index] = image[index];
    }
    image += slot.bytes / 16;
  }
  if (threadIdx.x != 0) return;
  u32 now;
  asm volatile("mov.u32 %0, %%globaltimer_lo;" : "=r"(now));
  record = {0, 0, now, 0, 0, 0};
}

}  // namespace dogcat::wave
