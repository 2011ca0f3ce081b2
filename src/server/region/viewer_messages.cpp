#include "server/region/viewer_messages.hpp"

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "mesh/formats/llsd/document.hpp"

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

UploadRefusal upload_refusal(const Problem& problem, std::string_view subject) {
    if (problem.refusals.empty()) return {.identifier = problem.code, .message = problem.detail};
    UploadRefusal refusal{.identifier = problem.refusals.front().code};
    for (const auto& [code, message, remedy] : problem.refusals)
        refusal.details.push_back(concat(message, remedy.empty() ? "" : " ", remedy));
    refusal.message = concat(subject, " was refused. ", refusal.details.front());
    refusal.details.erase(refusal.details.begin());
    return refusal;
}

}  // namespace meshsmith::region
