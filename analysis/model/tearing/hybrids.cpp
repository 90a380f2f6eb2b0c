#include "analysis/model/tearing/hybrids.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace dogcat::model {
namespace {

constexpr const char* from_initial = "initial";
constexpr const char* from_nothing = "nothing";

// "dog" or "cat" if the value is made of that constant's bytes, or else null.
const char* animal_of(Value value, int bytes) {
  const Value high_nibbles = all_ones(bytes) / 0xFF * 0xF0;
  if ((value & high_nibbles) == (dog_value(bytes) & high_nibbles)) return "dog";
  if ((value & high_nibbles) == (cat_value(bytes) & high_nibbles)) return "cat";
  return nullptr;
}

// Whether the init block hands the bodies that byte as part of a dog or a cat.
bool is_handed_out(const Test& test, std::uint8_t byte) {
  const auto holds = [&](Value value, Type type) {
    return (byte & 0xF) < type.bytes && (value == dog_value(type.bytes) || value == cat_value(type.bytes)) &&
           byte_of(value, byte & 0xF) == byte;
  };
  for (const Thread& thread : test.threads) {
    for (const Register& reg : thread.registers) {
      if (holds(reg.initial, reg.type)) return true;
    }
  }
  return std::any_of(test.locations.begin(), test.locations.end(), [&](const Location& location) {
    return std::any_of(location.initial.begin(), location.initial.end(),
                       [&](Value value) { return holds(value, location.type); });
  });
}

bool has_animal_sequence(Value value, int size) {
  for (int at = 1; at < size; ++at) {
    if (animal_of(byte_of(value, at), 1) != nullptr && byte_of(value, at - 1) + 1 == byte_of(value, at)) return true;
  }
  return false;
}

// A number such as 200 has a byte in the animals' range too. Theirs come in sequence, or at least in their own place.
bool is_animal_byte(const Test& test, Value value, int size, int at) {
  const std::uint8_t byte = byte_of(value, at);
  if (animal_of(byte, 1) == nullptr) return false;
  if (has_animal_sequence(value, size)) return true;
  for (const Location& location : test.locations) size = std::min(size, location.type.bytes);
  return (byte & 0xF) % size == at % size && is_handed_out(test, byte);
}

bool covers(const PlacedOperation& operation, int offset) {
  return operation.address.offset <= offset && offset < operation.address.offset + operation.bytes;
}

std::optional<Value> constant_written(const Program& program, const PlacedOperation& operation) {
  const Instruction& write = *operation.instruction;
  if (write.updates() && write.arithmetic == Arithmetic::cas) {
    return program.fixed_value(operation.thread, write.operands[1], write.type);
  }
  if (write.updates() && write.arithmetic != Arithmetic::exch) return std::nullopt;
  const Type type = write.carried_type(write.operands.size());
  Value value = 0;
  for (int index = 0; index < std::ssize(write.operands); ++index) {
    const std::optional<Value> part = program.fixed_value(operation.thread, write.operands[index], type);
    if (!part) return std::nullopt;
    value |= *part << (8 * index * type.bytes);
  }
  return slice_of(value, operation.address.offset - write.address.offset, operation.bytes);
}

void append_values(const WrittenValues& written, const PlacedOperation& operation, std::vector<Value>& values) {
  const auto found = written.find(&operation);
  if (found != written.end()) values.insert(values.end(), found->second.begin(), found->second.end());
}

bool has_unwritten(const std::vector<HybridByte>& bytes) {
  return std::any_of(bytes.begin(), bytes.end(), [](const HybridByte& byte) { return byte.origin == from_nothing; });
}

bool has_animal(const std::vector<HybridByte>& bytes) {
  return std::any_of(bytes.begin(), bytes.end(),
                     [](const HybridByte& byte) { return byte.origin == "dog" || byte.origin == "cat"; });
}

}  // namespace

Hybrids::Hybrids(const Program& program, const Findings& findings)
    : program_{program},
      values_known_{findings.complete && !findings.exploration && !findings.met_unusual_float},
      whole_values_known_{(findings.complete || !program.has_loops) && !findings.exploration && !findings.past_limits &&
                          !findings.met_unusual_float} {
  for (const ProgramPoint& site : program.sites) {
    if (site.instruction != nullptr && site.instruction->writes()) add_write(site, findings);
  }
  std::map<int, std::vector<Observable>> loaded_together;
  for (const Observable& observable : program.observed) {
    const Provenance& provenance = provenance_.emplace_back(provenance_of(program, observable));
    if (program.has_code) add_group({observable});
    for (const int load : provenance.loads) {
      if (program.sites[load].instruction->results.size() > 1) loaded_together[load].push_back(observable);
    }
  }
  add_groups(program.test.condition);
  if (program.test.filter) add_groups(*program.test.filter);
  for (const OutcomeName& name : program.test.outcome_names) add_groups(name.formula);
  for (auto& [load, parts] : loaded_together) {
    std::stable_sort(parts.begin(), parts.end(), [&](const Observable& one, const Observable& other) {
      return provenance_[index_of(one)].spans.front().offset < provenance_[index_of(other)].spans.front().offset;
    });
    add_group(std::move(parts));
  }
}

void Hybrids::add_write(const ProgramPoint& site, const Findings& findings) {
  const int location = site.instruction->address.location;
  const auto run = std::find_if(writes_.rbegin(), writes_.rend(), [&](const LogicalWrite& write) {
    return write.thread == site.thread && write.location == location;
  });
  const auto overlaps = [&](const Piece& piece) {
    return std::any_of(site.operations.begin(), site.operations.end(),
                       [&](const PlacedOperation& operation) { return operation.overlaps(*piece.operation); });
  };
  const bool continues = run != writes_.rend() && std::none_of(run->pieces.begin(), run->pieces.end(), overlaps);
  LogicalWrite& write = continues ? *run : writes_.emplace_back(LogicalWrite{site.thread, location});
  for (const PlacedOperation& operation : site.operations) {
    const std::optional<Value> constant = constant_written(program_, operation);
    Piece piece{.operation = &operation, .computed = !constant};
    if (constant) piece.whole.push_back(*constant);
    if (!constant) append_values(findings.written, operation, piece.whole);
    piece.all = piece.whole;
    if (!constant) append_values(findings.written_torn, operation, piece.all);
    write.pieces.push_back(std::move(piece));
  }
}

void Hybrids::add_groups(const Formula& formula) {
  if (formula.kind == Formula::Kind::hybrid) add_group(formula.parts);
  for (const Formula& child : formula.children) add_groups(child);
}

void Hybrids::add_group(std::vector<Observable> parts) {
  const auto same = [&](const std::vector<Observable>& group) {
    return std::is_permutation(group.begin(), group.end(), parts.begin(), parts.end());
  };
  if (std::none_of(groups_.begin(), groups_.end(), same)) groups_.push_back(std::move(parts));
}

int Hybrids::index_of(const Observable& observable) const {
  const std::vector<Observable>& observed = program_.observed;
  return static_cast<int>(std::find(observed.begin(), observed.end(), observable) - observed.begin());
}

// Empty if the value need not have come from memory. Of several places that it may be from, takes the best fit.
Hybrids::Bytes Hybrids::bytes_of(int observable, const Outcome& outcome) const {
  const Provenance& provenance = provenance_[observable];
  const Value value = outcome.values[observable];
  const int thread = program_.observed[observable].thread;
  if (provenance.computed || (thread >= 0 && ((outcome.timed_out >> thread) & 1) != 0) ||
      std::find(provenance.constants.begin(), provenance.constants.end(), value) != provenance.constants.end()) {
    return {};
  }
  Bytes best;
  for (const Span& span : provenance.spans) {
    Bytes bytes(span.bytes);
    for (int at = 0; at < span.bytes; ++at) bytes[at] = {span.location, span.offset + at, byte_of(value, at)};
    if (provenance.spans.size() == 1 || is_whole(bytes)) return bytes;
    const auto possible = [&](const Byte& byte) { return could_be_written(byte, false); };
    if (best.empty() || std::all_of(bytes.begin(), bytes.end(), possible)) best = std::move(bytes);
  }
  return best;
}

Hybrids::Bytes Hybrids::bytes_of(std::span<const Observable> parts, const Outcome& outcome) const {
  Bytes bytes = bytes_of(index_of(parts.front()), outcome);
  for (const Observable& part : parts.subspan(1)) {
    const Bytes more = bytes_of(index_of(part), outcome);
    bytes.insert(bytes.end(), more.begin(), more.end());
  }
  return bytes;
}

bool Hybrids::is_initial(const Byte& byte) const {
  return program_.initial_value(byte.location, byte.offset, 1) == byte.value;
}

// For the bytes that lie in the write's location.
bool Hybrids::accounts_for(const LogicalWrite& write, const Bytes& bytes, bool values_known) {
  auto left =
      std::count_if(bytes.begin(), bytes.end(), [&](const Byte& one) { return one.location == write.location; });
  for (const Piece& piece : write.pieces) {
    const auto inside = [&](const Byte& byte) {
      return byte.location == write.location && covers(*piece.operation, byte.offset);
    };
    const auto fits = [&](Value value) {
      return std::all_of(bytes.begin(), bytes.end(), [&](const Byte& byte) {
        return !inside(byte) || byte_of(value, byte.offset - piece.operation->address.offset) == byte.value;
      });
    };
    if ((piece.computed && !values_known) || std::any_of(piece.whole.begin(), piece.whole.end(), fits)) {
      left -= std::count_if(bytes.begin(), bytes.end(), inside);
    }
  }
  return left == 0;
}

// Bytes of several locations are whole if one thread's writes account for them all.
bool Hybrids::is_whole(const Bytes& bytes) const {
  if (std::all_of(bytes.begin(), bytes.end(), [&](const Byte& byte) { return is_initial(byte); })) return true;
  std::uint32_t threads = ~std::uint32_t{0};
  int location = -1;
  for (const Byte& byte : bytes) {
    if (std::exchange(location, byte.location) == byte.location) continue;
    std::uint32_t writers = 0;
    for (const LogicalWrite& write : writes_) {
      if (write.location == location && accounts_for(write, bytes, whole_values_known_)) writers |= 1U << write.thread;
    }
    threads &= writers;
  }
  return threads != 0;
}

// A byte that several writes share goes with its neighbour, whose origin is `preferred`.
std::string Hybrids::origin_of(const Byte& byte, const std::string& preferred) const {
  std::string origin = is_initial(byte) ? from_initial : from_nothing;
  for (const LogicalWrite& write : writes_) {
    for (const Piece& piece : write.pieces) {
      if (write.location != byte.location || !covers(*piece.operation, byte.offset)) continue;
      for (const Value value : piece.all) {
        if (origin == preferred && origin != from_nothing) return origin;
        if (byte_of(value, byte.offset - piece.operation->address.offset) != byte.value) continue;
        const char* animal = animal_of(value, piece.operation->bytes);
        const std::string name = animal != nullptr ? animal : "P" + std::to_string(write.thread);
        if (origin == from_nothing || name == preferred) origin = name;
      }
    }
  }
  return origin;
}

bool Hybrids::could_be_written(const Byte& byte, bool values_known) const {
  if (is_initial(byte)) return true;
  for (const LogicalWrite& write : writes_) {
    for (const Piece& piece : write.pieces) {
      if (write.location != byte.location || !covers(*piece.operation, byte.offset)) continue;
      const auto fits = [&](Value one) {
        return byte_of(one, byte.offset - piece.operation->address.offset) == byte.value;
      };
      if ((piece.computed && !values_known) || std::any_of(piece.all.begin(), piece.all.end(), fits)) return true;
    }
  }
  return false;
}

// Empty if the value is whole.
std::vector<HybridByte> Hybrids::mixed_bytes(std::span<const Observable> parts, const Outcome& outcome) const {
  if (!program_.has_code) return mixed_animal_bytes(parts, outcome);
  const Bytes bytes = bytes_of(parts, outcome);
  if (bytes.size() < 2 || is_whole(bytes)) return {};
  std::vector<HybridByte> mixed;
  mixed.reserve(bytes.size());
  for (const Byte& byte : bytes)
    mixed.push_back({byte.value, origin_of(byte, mixed.empty() ? "" : mixed.back().origin)});
  return mixed;
}

// What C++ writes is unknown, so only dog, cat and initial bytes can be told apart. Null for any other.
const char* Hybrids::origin_in_cpp(Value value, int size, int at) const {
  const std::uint8_t byte = byte_of(value, at);
  if (is_animal_byte(program_.test, value, size, at)) return animal_of(byte, 1);
  for (int location = 0; location < std::ssize(program_.test.locations); ++location) {
    for (int offset = 0; offset < program_.test.locations[location].bytes(); ++offset) {
      if (is_initial({location, offset, byte})) return from_initial;
    }
  }
  return nullptr;
}

bool Hybrids::can_trace(const Outcome& outcome) const {
  const Test& test = program_.test;
  const auto is_traceable = [&](const Observable& part) {
    const Value value = outcome.values[index_of(part)];
    if (part.is_register() && value == test.threads[part.thread].registers[part.index].initial) return true;
    for (int at = 0; at < type_of(test, part).bytes; ++at) {
      if (origin_in_cpp(value, type_of(test, part).bytes, at) == nullptr) return false;
    }
    return true;
  };
  return program_.has_code || std::all_of(groups_.begin(), groups_.end(), [&](const auto& group) {
           return std::all_of(group.begin(), group.end(), is_traceable);
         });
}

std::vector<HybridByte> Hybrids::mixed_animal_bytes(std::span<const Observable> parts, const Outcome& outcome) const {
  std::vector<HybridByte> bytes;
  for (const Observable& part : parts) {
    if (part.is_register() && ((outcome.timed_out >> part.thread) & 1) != 0) return {};
    for (int at = 0; at < type_of(program_.test, part).bytes; ++at) {
      const Value value = outcome.values[index_of(part)];
      const char* origin = origin_in_cpp(value, type_of(program_.test, part).bytes, at);
      if (origin == nullptr) return {};
      bytes.push_back({byte_of(value, at), origin});
    }
  }
  const auto like_first = [&](const HybridByte& byte) { return byte.origin == bytes.front().origin; };
  return std::all_of(bytes.begin(), bytes.end(), like_first) ? std::vector<HybridByte>{} : bytes;
}

bool Hybrids::is_hybrid(std::span<const Observable> parts, const Outcome& outcome) const {
  if (!program_.has_code) return !mixed_animal_bytes(parts, outcome).empty();
  const Bytes bytes = bytes_of(parts, outcome);
  return bytes.size() > 1 && !is_whole(bytes) &&
         std::all_of(bytes.begin(), bytes.end(), [&](const Byte& byte) { return could_be_written(byte, true); });
}

// A value with bytes from nowhere is drawn too if it is part dog or cat.
std::vector<HybridValue> Hybrids::find(const Outcome& outcome) const {
  std::vector<HybridValue> found;
  for (const std::vector<Observable>& group : groups_) {
    HybridValue value{.bytes = mixed_bytes(group, outcome)};
    if (value.bytes.empty() || (has_unwritten(value.bytes) && !has_animal(value.bytes))) continue;
    for (const Observable& part : group) value.name += (value.name.empty() ? "" : ",") + name_of(program_.test, part);
    found.push_back(std::move(value));
  }
  return found;
}

// The span's initial value, and that value under each write. Empty if a write is computed.
std::vector<Value> Hybrids::conceivable_writes(const Span& span) const {
  const Value initial = program_.initial_value(span.location, span.offset, span.bytes);
  std::vector<Value> values{initial};
  for (const LogicalWrite& write : writes_) {
    for (const Piece& piece : write.pieces) {
      const int start = piece.operation->address.offset;
      const int from = std::max(start, span.offset);
      const int bytes = std::min(start + piece.operation->bytes, span.offset + span.bytes) - from;
      if (write.location != span.location || bytes <= 0) continue;
      if (piece.computed) return {};
      const int shift = 8 * (from - span.offset);
      values.push_back((initial & ~(all_ones(bytes) << shift)) | slice_of(piece.whole.front(), from - start, bytes)
                                                                     << shift);
    }
  }
  return values;
}

std::vector<Value> Hybrids::conceivable_values(int observable) const {
  constexpr double most_values = 256;
  const Provenance& provenance = provenance_[observable];
  if (provenance.computed) return {};
  std::vector<Value> values = provenance.constants;
  for (const Span& span : provenance.spans) {
    std::vector<Value> sources = conceivable_writes(span);
    if (sources.empty() || span.bytes != type_of(program_.test, program_.observed[observable]).bytes) return {};
    const Mix mix{std::move(sources)};
    if (mix.size() > most_values) return {};
    for (const Value member : mix.members()) values.push_back(member);
  }
  return values;
}

int Hybrids::find_unwritten(const Outcome& outcome) const {
  if (!program_.has_code) return -1;
  const bool values_known = values_known_ && outcome.timed_out == 0;
  for (int observable = 0; observable < std::ssize(program_.observed); ++observable) {
    for (const Byte& byte : bytes_of(observable, outcome)) {
      if (!could_be_written(byte, values_known)) return observable;
    }
  }
  return -1;
}

}  // namespace dogcat::model
