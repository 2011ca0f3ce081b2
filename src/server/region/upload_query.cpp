#include "server/region/upload_query.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "server/region/access.hpp"

namespace meshsmith::region {
namespace {

constexpr std::array<std::string_view, 11> upload_parameters{
    "name",      "description",   "collision",      "rig",         "rigMap", "size", "maxHulls",
    "lodPixels", "maxLandImpact", "maxTextureSize", "skipTextures"};

}  // namespace

std::optional<std::string> upload_query_fault(const http::Pairs& query) {
    for (const auto& [key, value] : query) {
        if (!std::ranges::contains(upload_parameters, key)) {
            std::string known;
            for (const std::string_view name : upload_parameters) known += concat(known.empty() ? "" : ", ", name);
            return concat("An upload has no parameter ", in_quotes(key), ". Use these: ", known, ".");
        }
        if (std::ranges::count(query, key, &http::Pairs::value_type::first) > 1)
            return concat("The parameter ", key, " is given more than once. Give it once.");
        // A map of joints is bounded only by the request's head.
        if (auto fault = key == "rigMap" ? encoding_fault(key, value) : label_fault(key, value)) return fault;
    }
    return std::nullopt;
}

Json upload_head(const http::Pairs& query) {
    Json head =
        Json::object({{"type", "model"}, {"name", "Untitled"}, {"description", ""}, {"options", Json::object()}});
    // A form sends its blank fields too, and means the default by them.
    for (const auto& [key, value] : query)
        if (!value.empty()) (key == "name" || key == "description" ? head : head["options"])[key] = value;
    return head;
}

}  // namespace meshsmith::region
