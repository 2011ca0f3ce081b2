#include "base/json.hpp"

#include <array>
#include <charconv>

namespace meshsmith {

std::string JsonWriting::compact() const {
    return static_cast<const Json&>(*this).dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string JsonWriting::pretty() const {
    return static_cast<const Json&>(*this).dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

void JsonConversion<float>::to_json(Json& json, float value) {
    std::array<char, 32> digits{};
    double widened = value;
    std::from_chars(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr, widened);
    json = widened;
}

std::size_t append(Json& array, Json item) {
    array.push_back(std::move(item));
    return array.size() - 1;
}

}  // namespace meshsmith
