#include "import/text.hpp"

#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include "base/bytes.hpp"

namespace meshsmith::import {

std::string text_in_file(ByteView file) {
    const std::string_view bytes = text_of(file);
    const auto size = static_cast<std::int32_t>(bytes.size());
    UErrorCode status = U_ZERO_ERROR;
    std::int32_t mark = 0;
    const char* encoding = ucnv_detectUnicodeSignature(bytes.begin(), size, &mark, &status);
    if (encoding == nullptr) return std::string(bytes);
    std::string text;
    return icu::UnicodeString(bytes.begin() + mark, size - mark, encoding).toUTF8String(text);
}

std::string folded(std::string_view name) {
    UErrorCode status = U_ZERO_ERROR;
    std::string result;
    icu::StringByteSink<std::string> sink(&result);
    icu::Normalizer2::getNFKCCasefoldInstance(status)->normalizeUTF8(0, name, sink, nullptr, status);
    return result;
}

}  // namespace meshsmith::import
