#include "export/report.hpp"

#include "base/base64.hpp"
#include "base/text.hpp"
#include "export/page.hpp"
#include "mesh/gate/policy.hpp"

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
Json report_json(std::string_view name, ByteView source, const Converted& converted, const Policy& policy) {
    Json report = Json::object({{"name", valid_utf8(name)},
                                {"manifest", json_of(converted.manifest)},
                                {"skeleton", json_of(policy)["rig"]["skeleton"]},
                                {"files", Json::object()}});
    report["source"] = encode_base64(source);
    for (const Rendition& rendition : converted.renditions)
        if (rendition.kind != "imported") report["files"][rendition.file] = encode_base64(rendition.bytes);
    return report;
}

}  // namespace

bool can_be_shown(const Converted& converted) {
    return converted.manifest.size.has_value();
}

std::string write_report(std::string_view name, ByteView source, const Converted& converted, const Policy& policy) {
    constexpr std::string_view opening = R"(<script type="application/json" id="report">)";
    const std::size_t inside = page().find(opening) + opening.size();
    return concat(page().substr(0, inside), safe_in_a_script(report_json(name, source, converted, policy).compact()),
                  page().substr(inside));
}

}  // namespace meshsmith::preview
