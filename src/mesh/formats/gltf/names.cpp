#include "mesh/formats/gltf/names.hpp"

#include <algorithm>
#include <numeric>

#include "base/text.hpp"
#include "meshsmith/levels.hpp"

namespace meshsmith::gltf {
namespace {

/// A name without the ".001" that Blender gives a copy.
std::string_view stem_of(std::string_view name) {
    const std::size_t dot = name.find_last_not_of("0123456789");
    return dot != std::string_view::npos && dot + 1 < name.size() && name[dot] == '.' ? name.substr(0, dot) : name;
}

bool has_suffix(std::string_view stem, std::string_view suffix) {
    return stem.size() >= suffix.size() && lower_case(stem.substr(stem.size() - suffix.size())) == lower_case(suffix);
}

bool has_any_suffix(std::string_view name, const std::vector<std::string>& suffixes) {
    return std::ranges::any_of(suffixes, [&](const std::string& suffix) { return has_suffix(stem_of(name), suffix); });
}

bool has_any_prefix(std::string_view name, const std::vector<std::string>& prefixes) {
    return std::ranges::any_of(prefixes, [&](const std::string& prefix) {
        return lower_case(name.substr(0, prefix.size())) == lower_case(prefix);
    });
}

/// The levels if numbers count away from `high_number`; none if these do not.
std::vector<std::size_t> numbered_levels(std::span<const std::optional<int>> numbers, int high_number, int direction) {
    std::vector<std::size_t> levels{0};
    for (const std::optional<int> number : numbers.subspan(1)) {
        const int level = (number.value_or(high_number) - numbers.front().value_or(high_number)) * direction;
        if (level <= static_cast<int>(levels.back()) || level >= static_cast<int>(level_count)) return {};
        levels.push_back(level);
    }
    return levels;
}

}  // namespace

std::string shortened(std::string_view name) {
    constexpr std::size_t kept_at_each_end = 256;
    if (name.size() <= 2 * kept_at_each_end) return std::string(name);
    return concat(name.substr(0, kept_at_each_end), name.substr(name.size() - kept_at_each_end));
}

std::optional<int> hinted_level(std::string_view name) {
    const std::string lower = lower_case(name);
    const std::size_t word = lower.rfind("lod");
    const std::size_t digit = word == std::string::npos ? word : lower.find_first_not_of("_ -", word + 3);
    if (digit == std::string::npos || lower[digit] < '0' || lower[digit] > '9') return std::nullopt;
    return lower[digit] - '0';
}

std::optional<ProxyKind> proxy_kind(std::string_view name, const NamingRules& rules) {
    if (has_any_prefix(name, rules.proxy_prefixes)) return ProxyKind::hulls;
    if (!has_any_suffix(name, rules.proxy_suffixes) && !has_any_suffix(name, rules.drawn_proxy_suffixes))
        return std::nullopt;
    return has_any_suffix(name, rules.convex_suffixes) ? ProxyKind::hull : ProxyKind::triangles;
}

bool names_undrawn_proxy(std::string_view name, const NamingRules& rules) {
    return has_any_prefix(name, rules.proxy_prefixes) || has_any_suffix(name, rules.proxy_suffixes);
}

std::string without_proxy_mark(std::string_view name, const NamingRules& rules) {
    for (const std::string& prefix : rules.proxy_prefixes)
        if (has_any_prefix(name, {prefix})) return std::string(name.substr(prefix.size()));
    const std::string_view stem = stem_of(name);
    for (const auto* suffixes : {&rules.proxy_suffixes, &rules.drawn_proxy_suffixes})
        for (const std::string& suffix : *suffixes)
            if (has_suffix(stem, suffix))
                return concat(stem.substr(0, stem.size() - suffix.size()), name.substr(stem.size()));
    return std::string(name);
}

LodName parse_lod_name(std::string_view name, const NamingRules& rules) {
    const std::string_view stem = stem_of(name);
    for (int number = 0; const std::string& suffix : rules.lod_suffixes) {
        if (has_suffix(stem, suffix))
            return {.object = concat(stem.substr(0, stem.size() - suffix.size()), name.substr(stem.size())),
                    .number = number};
        ++number;
    }
    return {.object = std::string(name)};
}

std::vector<std::size_t> levels_of(std::span<const std::optional<int>> numbers) {
    const auto as_in_games = numbered_levels(numbers, 0, 1);
    const auto as_in_second_life = numbered_levels(numbers, level_count - 1, -1);
    if (!as_in_games.empty() && !as_in_second_life.empty()) return std::min(as_in_games, as_in_second_life);
    if (!as_in_games.empty() || !as_in_second_life.empty()) return std::max(as_in_games, as_in_second_life);
    std::vector<std::size_t> in_turn(numbers.size());
    std::iota(in_turn.begin(), in_turn.end(), 0);
    return in_turn;
}

}  // namespace meshsmith::gltf
