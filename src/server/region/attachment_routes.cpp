#include "base/hash.hpp"
#include "base/text.hpp"
#include "server/region/access.hpp"
#include "server/region/fetch.hpp"
#include "server/region/ranges.hpp"
#include "server/region/routes.hpp"

// The grid keeps and checks what is worn, so these only pass requests on.
namespace meshsmith::region {
namespace {

using http::Request;
using http::Response;

constexpr std::string_view attachments_path = "/region/attachments";

std::string path_of_list(std::string_view user) {
    return concat(attachments_path, "?user=", http::url_encoded(user));
}

Response list(Context& context, const Request& request) {
    const bool names_user = request.query.size() == 1 && request.query.front().first == "user";
    if (!request.query.empty() && !names_user)
        return http::problem(400, "invalid_request", "The only parameter is user. Give it once, or not at all.");
    const std::string& user = names_user ? request.query.front().second : request.caller;
    const Fetched fetched = fetch(context, path_of_list(user), Content::changing, request);
    return fetched ? respond_with(*fetched, request) : fetched.error();
}

Response change(Context& context, const Request& request, std::string_view path) {
    const GridReply reply = context.grid.pass_on(request, path, ticket_of(request));
    // Or the old list would be served if the grid went away.
    if (reply && reply->status < 300) context.cache.drop(path_of_list(request.caller));
    return relayed(reply);
}

Response wear(Context& context, const Request& request) {
    return change(context, request, attachments_path);
}

Response take_off(Context& context, const Request& request) {
    const std::string id = lower_case(http::find(request.parameters, "id").value_or(""));
    return change(context, request, concat(attachments_path, "/", is_uuid(id) ? id : null_id));
}

}  // namespace

Routes attachment_routes(Context& context) {
    const auto route = [&](const char* method, const char* pattern, Response (*handle)(Context&, const Request&)) {
        return http::Route{.method = method,
                           .pattern = pattern,
                           .max_body = 4096,
                           .admit = std::bind_front(admit_bearer, std::ref(context)),
                           .handle = std::bind_front(handle, std::ref(context))};
    };
    return {route("POST", "/session/attachments", wear), route("GET", "/session/attachments", list),
            route("DELETE", "/session/attachments/{id}", take_off)};
}

}  // namespace meshsmith::region
