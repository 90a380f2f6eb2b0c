// instance.cuh: where one instance of a test keeps its locations and its threads' reports.
#pragma once

#include "primitives.cuh"

namespace dogcat::engine {

extern __shared__ __align__(128) char shared_arena[];

struct Instance {
  const Arguments& arguments;
  u32 slab;         // byte offset in the arena
  u32 shared_slab;  // and in shared memory
  u32 index;
  u32 tag;

  DOGCAT_DEVICE u32 offset(int location) const {
    const LocationArguments& where = arguments.locations[location];
    const u32 mask = (1U << arguments.instances_log2) - 1;
    return where.offset + (((index * where.shuffle.multiplier + where.shuffle.addend) & mask) << where.stride_log2);
  }

  DOGCAT_DEVICE char* global(int location) const { return global_pointer(arguments.arena + (slab + offset(location))); }

  DOGCAT_DEVICE char* host(int location) const {
    return global_pointer(arguments.host_arena + (slab + offset(location)));
  }

  DOGCAT_DEVICE char* shared(int location) const { return shared_arena + (shared_slab + offset(location)); }

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900
  // In the shared memory of block `rank` of this cluster.
  DOGCAT_DEVICE char* remote(int location, u32 rank) const {
    char* mapped;
    asm("mapa.u64 %0, %1, %2;" : "=l"(mapped) : "l"(shared(location)), "r"(rank));
    return mapped;
  }
#endif

  DOGCAT_DEVICE u16* code_slot(u64 arena, int role) const {
    return global_pointer<u16>(arena + (slab + arguments.roles[role].codes + 2 * index));
  }

  DOGCAT_DEVICE u32* spill_slot(u64 arena, int role, u32 word) const {
    const u32 row = (2 + 4 * word) << arguments.instances_log2;
    return global_pointer<u32>(arena + (slab + arguments.roles[role].codes + row + 4 * index));
  }

  template <int Words>
  DOGCAT_DEVICE void report(int role, u32 code, const u32 (&words)[Words]) const {
    if (code >= escape_code) {
      code = escape_code;
#pragma unroll
      for (int word = 0; word < Words; ++word) *spill_slot(arguments.arena, role, word) = words[word];
    }
    *code_slot(arguments.arena, role) = static_cast<u16>(code ^ tag);
  }

  // A report from another round keeps some tag bits, which puts it outside the dense histogram.
  DOGCAT_DEVICE u32 code(u64 arena, int role) const { return *code_slot(arena, role) ^ tag; }

  DOGCAT_DEVICE u32 spilled(u64 arena, int role, u32 code, u32 word) const {
    return code == escape_code ? *spill_slot(arena, role, word) : 0;
  }
};

// A computed offset into a location, or 0 if it is past `last` or misaligned. Then `stray` receives `line`.
DOGCAT_DEVICE u32 kept_inside(u64 offset, u32 last, u32 alignment, u32 line, u32& stray) {
  const bool inside = offset <= last && offset % alignment == 0;
  stray = inside || stray != 0 ? stray : line;
  return inside ? static_cast<u32>(offset) : 0;
}

DOGCAT_DEVICE void note_stray_access(const Arguments& arguments, u32 line) {
  if (line != 0) global_pointer<Totals>(arguments.totals)->stray_line = line;
}

}  // namespace dogcat::engine
