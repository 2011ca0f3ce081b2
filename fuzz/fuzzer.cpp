// What libFuzzer calls. MESHSMITH_FUZZ_TARGET names the target.

#include <cstdlib>
#include <iostream>
#include <limits>
#include <random>

#include "base/bytes.hpp"
#include "mesh/formats/llsd/binary.hpp"
#include "targets.hpp"

// NOLINTBEGIN(readability-identifier-naming): the names are libFuzzer's.
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

namespace meshsmith::fuzz {
namespace {

using Random = std::minstd_rand;

const Target& chosen_target() {
    static const Target target = [] {
        const char* name = std::getenv("MESHSMITH_FUZZ_TARGET");
        for (const Target& known : targets())
            if (name != nullptr && known.name == name) return known;
        std::cerr << "MESHSMITH_FUZZ_TARGET names no target. Run this through `./dev fuzz`.\n";
        std::_Exit(2);
    }();
    return target;
}

template <typename List>
auto pick(const List& list, Random& random) {
    return list[random() % list.size()];
}

/// Puts a small index, or a number at the edge of some type, in place of one of the text's numbers.
Bytes with_other_number(ByteView input, Random& random) {
    constexpr auto edges =
        std::to_array<std::string_view>({"-1",    "0.5",        "255",        "256",        "65535",
                                         "65536", "2147483647", "4294967295", "4294967296", "9007199254740992",
                                         "1e-7",  "1e-30",      "1e-45",      "1e-320",     "1e5",
                                         "1e9",   "1e19",       "3e38",       "-3e38",      "1e308"});
    std::string text(text_of(input));
    const std::size_t length = std::min(text.find('\0'), text.size());
    const std::size_t digit = text.find_first_of("0123456789", random() % (length + 1));
    if (digit == std::string::npos) return {};
    constexpr std::string_view numeric = "0123456789.-";
    const std::size_t start = text.find_last_not_of(numeric, digit) + 1;
    text.replace(start, text.find_first_not_of(numeric, digit) - start,
                 random() % 2 == 0 ? std::to_string(random() % 12) : std::string(pick(edges, random)));
    return {text.begin(), text.end()};
}

void change_a_value(llsd::Value& value, Random& random) {
    using Real = std::numeric_limits<double>;
    constexpr std::array edges{
        0.0, 1.0, -1.0, 1e-320, 1e-30, 1e9, 9e29, -9e29, 3e38, 1e308, Real::infinity(), Real::quiet_NaN()};
    const auto change_a_member = [&](auto& list, auto value_of) {
        if (list.empty()) return;
        const auto member = list.begin() + static_cast<std::ptrdiff_t>(random() % list.size());
        switch (random() % 16) {
            case 0: list.erase(member); break;
            case 1: list.push_back(pick(list, random)); break;
            default: change_a_value(value_of(*member), random);
        }
    };
    if (auto* items = std::get_if<llsd::Array>(&value.data)) {
        change_a_member(*items, std::identity());
    } else if (auto* members = std::get_if<llsd::Map>(&value.data)) {
        change_a_member(*members, [](auto& member) -> llsd::Value& { return member.second; });
    } else if (auto* bytes = std::get_if<Bytes>(&value.data)) {
        const std::size_t size = bytes->size();
        bytes->resize(size + 16);
        bytes->resize(LLVMFuzzerMutate(bytes->data(), size, bytes->size()));
    } else {
        value = {pick(edges, random)};
    }
}

Bytes with_other_value(ByteView input, Random& random) {
    auto parsed = llsd::parse_binary(input);
    if (!parsed) return {};
    change_a_value(parsed->value, random);
    Bytes changed = llsd::format_binary(parsed->value);
    append(changed, input.subspan(parsed->size));
    return changed;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    chosen_target().read({data, size});
    return 0;
}

/// Half the mutations are libFuzzer's own, and half keep the syntax whole.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                               unsigned seed) {
    Random random(seed);
    const auto mutate = chosen_target().syntax == Syntax::text ? with_other_number : with_other_value;
    const Bytes changed = random() % 2 == 0 ? mutate({data, size}, random) : Bytes();
    if (changed.empty() || changed.size() > max_size) return LLVMFuzzerMutate(data, size, max_size);
    std::ranges::copy(changed, data);
    return changed.size();
}

}  // namespace meshsmith::fuzz
// NOLINTEND(readability-identifier-naming)
