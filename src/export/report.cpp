#include "export/report.hpp"

#include "base/base64.hpp"
#include "base/json_view.hpp"
#include "base/text.hpp"
#include "export/page.hpp"

namespace meshsmith::preview {
namespace {

/// Only `<` can end a script element or open a comment in it, and JSON has that nowhere but in strings.
std::string safe_in_a_script(std::string_view json) {
    std::string safe;
    safe.reserve(json.size());
    for (std::size_t at = 0; (at = json.find('<')) != std::string_view::npos; json.remove_prefix(at + 1))
        safe.append(json.substr(0, at)).append("\\u003c");
    safe.append(json);
    return safe;
}

/// The `Report` of web/src/main.ts.
Json report_json(std::string_view name, ByteView source, const Conversion& conversion, const Policy& policy) {
    Json report = Json::object({{"name", valid_utf8(name)},
                                {"manifest", parse_json(conversion.manifest).value().root.copy()},
                                {"skeleton", parse_json(to_json(policy)).value().root["rig"]["skeleton"].copy()},
                                {"files", Json::object()}});
    report["source"] = encode_base64(source);
    for (const Rendition& rendition : conversion.renditions)
        if (rendition.kind != "imported") report["files"][rendition.file] = encode_base64(rendition.bytes);
    return report;
}

}  // namespace

bool can_be_shown(const Conversion& conversion) {
    return conversion.parts > 0;
}

std::string write_report(std::string_view name, ByteView source, const Conversion& conversion, const Policy& policy) {
    constexpr std::string_view opening = R"(<script type="application/json" id="report">)";
    const std::size_t inside = page().find(opening) + opening.size();
    return concat(page().substr(0, inside), safe_in_a_script(report_json(name, source, conversion, policy).compact()),
                  page().substr(inside));
}

}  // namespace meshsmith::preview
