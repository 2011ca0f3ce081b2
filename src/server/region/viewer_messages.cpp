#include "server/region/viewer_messages.hpp"

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "mesh/formats/llsd/document.hpp"
#include "server/region/grid_link.hpp"

namespace meshsmith::region {

std::expected<llsd::Value, std::string> llsd_in(const http::Request& request) {
    return llsd::parse_xml(text_of(request.body.bytes)).transform_error([](const std::string& why) {
        return concat("The request is not usable LLSD XML: ", why, ".");
    });
}

http::Response llsd_response(llsd::Map members) {
    return {.headers = {{"Content-Type", "application/llsd+xml"}, {"Cache-Control", "no-store"}},
            .body = http::body_of(llsd::format_xml({std::move(members)}))};
}

http::Response refuse_upload(const UploadRefusal& refusal) {
    llsd::Map error{{"message", {refusal.message}}, {"identifier", {refusal.identifier}}};
    llsd::Array details;
    for (const std::string& detail : refusal.details) details.push_back({llsd::Map{{"message", {detail}}}});
    if (!details.empty()) error.emplace_back("errors", llsd::Value{std::move(details)});
    if (refusal.texture) error.emplace_back("TextureIndex", llsd::Value{static_cast<std::int32_t>(*refusal.texture)});
    // A model's upload shows the inner message, and any other the outer.
    return llsd_response({{"state", {"error"}}, {"message", {refusal.message}}, {"error", {std::move(error)}}});
}

UploadRefusal refusal_in(const http::Response& problem, std::string_view subject) {
    const JsonDocument document = json_in(problem);
    const auto text = [](JsonView value) { return std::string(value.text().value_or("")); };
    UploadRefusal refusal{.identifier = text(document.root["code"]), .message = text(document.root["detail"])};
    const std::vector<JsonView> findings = document.root["refusals"].items();
    for (const JsonView& finding : findings) {
        const std::string remedy = text(finding["remedy"]);
        refusal.details.push_back(concat(text(finding["message"]), remedy.empty() ? "" : " ", remedy));
    }
    if (findings.empty()) return refusal;
    refusal.identifier = text(findings.front()["code"]);
    refusal.message = concat(subject, " was refused. ", refusal.details.front());
    refusal.details.erase(refusal.details.begin());
    return refusal;
}

}  // namespace meshsmith::region
