#include "mesh/formats/llsd/document.hpp"

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "mesh/formats/llsd/binary.hpp"

namespace meshsmith::llsd {

Document parse_document(ByteView bytes) {
    std::string_view text = text_of(bytes);
    if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
    const std::size_t banner_end = text.starts_with("<?") ? text.substr(0, 40).find("?>") : std::string_view::npos;
    std::string form = banner_end == std::string_view::npos ? "" : lower_case(text.substr(2, banner_end - 2));
    std::erase(form, ' ');
    if (form.starts_with("llsd/")) text.remove_prefix(banner_end + 2);
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));

    if (form == "llsd/binary")
        return parse_binary(bytes_of(text)).transform([](Parsed&& parsed) { return std::move(parsed.value); });
    return text.starts_with('<') ? parse_xml(text) : parse_notation(text);
}

}  // namespace meshsmith::llsd
