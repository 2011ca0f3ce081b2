#include "server/protocol/fields.hpp"

#include <algorithm>
#include <set>

#include <glm/ext/quaternion_geometric.hpp>

#include "base/hash.hpp"
#include "base/text.hpp"

namespace meshsmith::protocol {
namespace {

bool is_given(JsonView value) {
    return value.is_object() || value.is_array() || value.boolean() || value.number() || value.text();
}

std::string written(double bound) {
    if (bound < 0) return concat("-", written(-bound));
    return bound >= 1000 ? concat(std::llround(bound)) : rounded(bound);
}

std::string written(const DVec3& bound) {
    return concat("[", written(bound.x), ", ", written(bound.y), ", ", written(bound.z), "]");
}

}  // namespace

Fields::Fields(JsonView json, std::string where) : json_(json), where_(std::move(where)) {
    if (!json.is_object())
        fail(concat(where_.empty() ? "The body" : where_.substr(0, where_.size() - 1), " must be a JSON object."));
}

JsonView Fields::any(std::string_view key) {
    if (!std::ranges::contains(known_, key)) known_.emplace_back(key);
    return is_given(json_[key]) ? json_[key] : JsonView{};
}

std::optional<bool> Fields::flag(std::string_view key) {
    const JsonView value = any(key);
    if (value.exists() && !value.boolean()) refuse(key, "true or false");
    return value.boolean();
}

std::optional<double> Fields::number(std::string_view key, double least, double most) {
    const JsonView value = any(key);
    if (value.number() >= least && value.number() <= most) return value.number();
    if (value.exists()) refuse(key, concat("a number from ", written(least), " to ", written(most)));
    return std::nullopt;
}

std::optional<std::string> Fields::text(std::string_view key) {
    constexpr std::size_t longest = 255;
    const JsonView value = any(key);
    if (value.text() && value.text()->size() <= longest) return std::string(*value.text());
    if (value.exists()) refuse(key, concat("text of at most ", longest, " bytes"));
    return std::nullopt;
}

std::optional<std::string> Fields::id(std::string_view key) {
    const JsonView value = any(key);
    if (std::string given = lower_case(value.text().value_or("")); is_uuid(given)) return given;
    if (value.exists()) refuse(key, "a UUID");
    return std::nullopt;
}

std::optional<DVec3> Fields::vector(std::string_view key, const DVec3& least, const DVec3& most) {
    const JsonView value = any(key);
    const auto found = value.vector<DVec3>();
    // Many clients hold floats, and the float nearest a bound can lie just beyond it.
    if (found && Vec3(glm::clamp(*found, least, most)) == Vec3(glm::clamp(*found, -1e30, 1e30))) return found;
    if (value.exists()) refuse(key, concat("three numbers, from ", written(least), " to ", written(most)));
    return std::nullopt;
}

std::optional<DVec3> Fields::vector_within(std::string_view key, double longest) {
    constexpr double rounding = 1.0001;
    const JsonView value = any(key);
    const auto found = value.vector<DVec3>();
    if (found && glm::length(*found) <= longest * rounding) return found;
    if (value.exists()) refuse(key, concat("three numbers, as a vector no longer than ", written(longest)));
    return std::nullopt;
}

std::optional<glm::dquat> Fields::rotation(std::string_view key) {
    const JsonView value = any(key);
    const glm::dvec4 parts = value.vector<glm::dvec4>().value_or(glm::dvec4(0));
    const glm::dquat turn(parts.w, parts.x, parts.y, parts.z);
    // One that an engine gave is left untouched, so that its body goes on exactly.
    const double error = std::abs(glm::length(turn) - 1);
    if (error <= 0.01) return error <= 1e-6 ? turn : glm::normalize(turn);
    if (value.exists()) refuse(key, "a quaternion of length 1, as [x, y, z, w]");
    return std::nullopt;
}

void Fields::require(std::initializer_list<std::string_view> keys) {
    for (const std::string_view key : keys)
        if (!any(key).exists()) fail(concat(where_, key, " is missing. Give it."));
}

void Fields::refuse(std::string_view key, std::string_view wanted) {
    fail(concat(where_, key, " must be ", wanted, "."));
}

void Fields::include(Fields& nested) {
    if (const auto read = nested.finish(); !read) fail(read.error());
}

std::expected<void, std::string> Fields::finish() {
    std::set<std::string_view> seen;
    for (const auto& [key, value] : json_.members()) {
        if (!seen.insert(key).second) fail(concat(where_, in_quotes(key), " is given twice. Keep one."));
        if (std::ranges::contains(known_, key)) continue;
        std::string keys;
        for (const std::string& known : known_) keys += concat(keys.empty() ? "" : ", ", known);
        // A misspelt key explains a missing one, so it comes first.
        return std::unexpected(concat(where_, in_quotes(key), " cannot be given here. Use these: ", keys, "."));
    }
    if (!fault_.empty()) return std::unexpected(fault_);
    return {};
}

void Fields::fail(std::string fault) {
    if (fault_.empty()) fault_ = std::move(fault);
}

}  // namespace meshsmith::protocol
