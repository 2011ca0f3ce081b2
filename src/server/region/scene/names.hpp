#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

namespace meshsmith::scene {

/// The name under which each value of an enum is stored or sent.
template <typename Enum, std::size_t count>
struct EnumNames {
    using Row = std::pair<Enum, std::string_view>;
    std::array<Row, count> rows;

    [[nodiscard]] std::string_view name_of(Enum value) const {
        return std::ranges::find(rows, value, &Row::first)->second;
    }

    [[nodiscard]] std::optional<Enum> value_of(std::string_view name) const {
        const auto row = std::ranges::find(rows, name, &Row::second);
        return row == rows.end() ? std::nullopt : std::optional(row->first);
    }
};

}  // namespace meshsmith::scene
