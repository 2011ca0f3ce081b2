#include "mesh/prim/description.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "mesh/prim/parameters.hpp"

namespace meshsmith::prim {
namespace {

/// The longest side of a prim, which is OpenSimulator's limit. It is more than a mesh's wrapper may have.
constexpr double largest_side = 256;

/// A table that was turned into JSON often has its numbers in quotes.
std::optional<double> number_in(JsonView value) {
    const auto text = value.text();
    if (!text) return value.number();
    const std::string digits(*text);
    double number = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    if (error != std::errc() || end != digits.data() + digits.size() || !std::isfinite(number)) return std::nullopt;
    return number;
}

std::size_t edits_between(std::string_view one, std::string_view other) {
    std::vector<std::size_t> row(other.size() + 1);
    for (std::size_t j = 0; j < row.size(); ++j) row[j] = j;
    for (const char letter : one) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j < row.size(); ++j)
            diagonal = std::exchange(
                row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == other[j - 1] ? 0 : 1)}));
    }
    return row.back();
}

/// Calls `visit(key, field)` for the path and the profile, adding the `most` of `read_packed` where a field has one.
void for_each_packed_field(auto& shape, const auto& visit) {
    visit("path_curve", shape.path_curve);
    visit("profile_curve", shape.profile_curve);
    visit("path_begin", shape.path_begin);
    visit("path_end", shape.path_end);
    visit("path_scale_x", shape.path_scale_x);
    visit("path_scale_y", shape.path_scale_y);
    visit("path_shear_x", shape.path_shear_x, 255);
    visit("path_shear_y", shape.path_shear_y, 255);
    visit("path_twist", shape.path_twist);
    visit("path_twist_begin", shape.path_twist_begin);
    visit("path_radius_offset", shape.path_radius_offset);
    visit("path_taper_x", shape.path_taper_x);
    visit("path_taper_y", shape.path_taper_y);
    visit("path_revolutions", shape.path_revolutions);
    visit("path_skew", shape.path_skew);
    visit("profile_begin", shape.profile_begin);
    visit("profile_end", shape.profile_end);
    visit("profile_hollow", shape.profile_hollow);
}

class Reader {
public:
    explicit Reader(JsonView json) : json_(json) {}

    /// `most` is beyond the type's own for a signed value that may also be given as its unsigned byte.
    template <typename Packed>
    void read_packed(std::string_view key, Packed& field, int most = std::numeric_limits<Packed>::max()) {
        constexpr int least = std::is_signed_v<Packed> ? -128 : 0;
        const JsonView value = take(key);
        if (!value.exists()) return;
        const auto number = number_in(value);
        if (number && *number == std::floor(*number) && *number >= least && *number <= most) {
            field = static_cast<Packed>(static_cast<int>(*number));
        } else {
            refuse(key, concat("a whole number from ", least, " to ", most),
                   "Give the packed integer of the viewer's protocol, which docs/creators/prims.md explains.");
        }
    }

    void read_side(std::string_view key, double& side) {
        const JsonView value = take(key);
        if (!value.exists()) return;
        const auto metres = number_in(value);
        if (!metres || *metres <= 0) return refuse(key, "a number above 0", "Give the prim's size in metres.");
        side = std::clamp(*metres, min_prim_scale, largest_side);
        // The least side, once it has been through a float, is a hair under itself.
        if (static_cast<float>(side) == static_cast<float>(std::min(*metres, 2 * largest_side))) return;
        verdict_.warnings.push_back({.code = Code::prim_adjusted,
                                     .message = concat(key, " is ", rounded(*metres), " m, and ", rounded(side),
                                                       " m was used: a prim's sides are from ", rounded(min_prim_scale),
                                                       " to ", rounded(largest_side), " m."),
                                     .where = concat("/", key),
                                     .found = *metres,
                                     .limit = side,
                                     .remedy = "Give a size in that range."});
    }

    void read_name(std::string_view key, std::string& name) {
        const JsonView value = take(key);
        if (!value.exists() || value.is_null()) return;
        const auto text = value.text();
        if (!text || text->contains('\0')) return refuse(key, "a file's name", "Give the path of an image, in quotes.");
        if (*text != "-") name = *text;
    }

    [[nodiscard]] bool found_every_key() const {
        return std::ranges::all_of(known_, [&](std::string_view key) { return json_[key].exists(); });
    }

    /// Where no key is missing, an unknown one cannot be a misspelling that changes the shape.
    [[nodiscard]] Verdict finish(bool tolerate_unknown) && {
        std::set<std::string_view> seen;
        std::vector<std::string> ignored;
        for (const auto& [key, value] : json_.members()) {
            if (!seen.insert(key).second) {
                refuse_key(key, "is given twice", "Keep one.");
            } else if (!std::ranges::contains(known_, key)) {
                tolerate_unknown ? ignored.push_back(in_quotes(key))
                                 : refuse_key(key, "is not one of a prim's", remedy_for_unknown(key));
            }
        }
        if (!ignored.empty()) warn_of(ignored);
        return std::move(verdict_);
    }

private:
    JsonView take(std::string_view key) {
        known_.push_back(key);
        return json_[key];
    }

    void refuse(std::string_view key, std::string_view wanted, std::string remedy) {
        const JsonView value = json_[key];
        Finding refusal{.code = Code::invalid_prim,
                        .message = concat(key, " must be ", wanted, "."),
                        .where = concat("/", key),
                        .remedy = std::move(remedy)};
        if (const auto number = value.number()) refusal.found = *number;
        if (const auto text = value.text()) refusal.found = in_quotes(*text);
        report(verdict_.refusals, std::move(refusal));
    }

    void refuse_key(std::string_view key, std::string_view fault, std::string remedy) {
        report(verdict_.refusals, {.code = Code::invalid_prim,
                                   .message = concat("The key ", in_quotes(key), " ", fault, "."),
                                   .remedy = std::move(remedy)});
    }

    [[nodiscard]] std::string remedy_for_unknown(std::string_view key) const {
        const std::string start = lower_case(key.substr(0, 32));
        const std::string_view nearest =
            std::ranges::min(known_, {}, [&](std::string_view known) { return edits_between(start, known); });
        return edits_between(start, nearest) <= 3 ? concat("Write ", nearest, " if that is meant, or remove it.")
                                                  : "Remove it. docs/creators/prims.md lists the keys.";
    }

    void warn_of(std::span<const std::string> ignored) {
        constexpr std::size_t most_named = 100;
        const std::string names = comma_separated(ignored.first(std::min(ignored.size(), most_named)));
        verdict_.warnings.push_back({.code = Code::prim_adjusted,
                                     .message = concat("Ignored ", counted(ignored.size(), "unknown key"), ": ", names,
                                                       ignored.size() > most_named ? " and more." : "."),
                                     .found = figure(ignored.size())});
    }

    JsonView json_;
    std::vector<std::string_view> known_;
    Verdict verdict_;
};

/// A sculpt, and a torus, tube or ring, would not be legal with a box's plain values.
void fill_in_for_kind(JsonView json, PrimShape& shape) {
    if (shape.sculpt_type != 0 && !json["path_curve"].exists()) shape.path_curve = 32;
    if (shape.sculpt_type != 0 && !json["profile_curve"].exists()) shape.profile_curve = 0;
    const bool is_torus = (shape.path_curve & 0xf0) == 32 && (shape.profile_curve & 15) != 5;
    if (is_torus && !json["path_scale_y"].exists()) shape.path_scale_y = 175;
}

}  // namespace

Result<Description> read_description(JsonView json) {
    if (!json.is_object())
        return invalid_prim("", "A prim must be one JSON object.",
                            R"(Write its parameters as in {"profile_curve": 0, "scale_z": 2}.)");
    Description description;
    PrimShape& shape = description.shape;
    Reader reader(json);
    for_each_packed_field(
        shape, [&](std::string_view key, auto& field, auto... most) { reader.read_packed(key, field, most...); });
    reader.read_side("scale_x", description.scale.x);
    reader.read_side("scale_y", description.scale.y);
    reader.read_side("scale_z", description.scale.z);
    // Either of a sculpt's keys without the other is refused later, so they need not count.
    const bool complete = reader.found_every_key();
    reader.read_packed("sculpt_type", shape.sculpt_type);
    reader.read_name("sculpt_map", description.map_name);
    fill_in_for_kind(json, shape);

    Verdict verdict = std::move(reader).finish(complete);
    if (!verdict.accepted()) return std::unexpected(std::move(verdict));
    description.warnings = std::move(verdict.warnings);
    return description;
}

Json json_of(const PrimShape& shape) {
    Json json;
    for_each_packed_field(shape, [&](std::string_view key, auto field, auto...) { json[key] = field; });
    json["sculpt_type"] = shape.sculpt_type;
    return json;
}

}  // namespace meshsmith::prim
