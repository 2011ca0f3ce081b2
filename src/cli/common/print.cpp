#include "cli/common/print.hpp"

#include <cstdio>

#include "base/text.hpp"

namespace meshsmith::cli {
namespace {

/// "referenceExtent" as "reference extent".
std::string as_words(std::string_view key) {
    std::string words;
    for (const char letter : key)
        words += letter >= 'A' && letter <= 'Z' ? " " + lower_case({&letter, 1}) : std::string(1, letter);
    return words;
}

std::string outline_entry(std::string_view key, JsonView value) {
    constexpr std::size_t most_rows = 24;
    std::vector<std::string> rows;
    for (const JsonView& item : value.items())
        if (item.is_object()) rows.push_back(on_one_line(item));
    for (const auto& [name, member] : value.members())
        if (member.is_object()) rows.push_back(concat(name, ": ", on_one_line(member)));
    if (rows.empty()) return concat("  ", as_words(key), ": ", on_one_line(value), "\n");

    std::string text = concat("  ", as_words(key), ":\n");
    for (std::size_t row = 0; row < rows.size() && row < most_rows; ++row) text += concat("    ", rows[row], "\n");
    return rows.size() <= most_rows
               ? text
               : concat(text, "    and ", grouped(rows.size() - most_rows), " more, which --json lists\n");
}

}  // namespace

std::string printable(std::string_view text) {
    std::string safe = valid_utf8(text);
    for (std::size_t i = 0; i < safe.size(); ++i) {
        const auto code = static_cast<std::uint8_t>(safe[i]);
        if (code < 0x20 || code == 0x7f) safe[i] = '?';
        if (code == 0xc2 && static_cast<std::uint8_t>(safe[i + 1]) < 0xa0) safe.replace(i, 2, "?");
    }
    return safe;
}

void print(std::string_view result) {
    std::fwrite(result.data(), 1, result.size(), stdout);
    std::fflush(stdout);
}

void print_error(std::string_view message, bool json) {
    std::fputs(concat("meshsmith: ", printable(message), "\n").c_str(), stderr);
    if (json) print(Json::object({{"error", message}}).pretty());
}

std::string describe_finding(std::string_view kind, std::string_view code, std::string_view message,
                             std::string_view where, std::string_view remedy) {
    std::string text = concat("  ", kind, " [", code, "]: ", printable(message), "\n");
    if (!where.empty()) text += concat("    at ", printable(where), "\n");
    if (!remedy.empty()) text += concat("    ", printable(remedy), "\n");
    return text;
}

std::string on_one_line(JsonView value) {
    if (const auto flag = value.boolean()) return *flag ? "yes" : "no";
    if (const auto whole = value.whole_number()) return grouped(*whole);
    if (const auto number = value.number()) return rounded(*number);
    if (const auto text = value.text()) return text->empty() ? "(none)" : printable(*text);
    std::string line;
    for (const JsonView& item : value.items()) line += concat(line.empty() ? "" : ", ", on_one_line(item));
    for (const auto& [key, member] : value.members())
        line += concat(line.empty() ? "" : ", ", as_words(key), " ", on_one_line(member));
    return line.empty() ? "(none)" : line;
}

std::string describe_contents(std::string_view file, JsonView contents) {
    std::string text = printable(file) + "\n";
    for (const auto& [key, value] : contents.members()) {
        if (key != "refusals" && key != "warnings") {
            text += outline_entry(key, value);
            continue;
        }
        for (const JsonView& finding : value.items()) {
            const auto field = [&](std::string_view name) { return finding[name].text().value_or(""); };
            text += describe_finding(key.substr(0, key.size() - 1), field("code"), field("message"), field("where"),
                                     field("remedy"));
        }
    }
    return text;
}

}  // namespace meshsmith::cli
