#include "cli/common/print.hpp"

#include <algorithm>
#include <cstdio>
#include <map>

#include "base/findings.hpp"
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

void print(std::string_view result) {
    const std::string safe = os::printable_json(result);
    std::fwrite(safe.data(), 1, safe.size(), stdout);
    std::fflush(stdout);
}

void print_error(std::string_view message, bool json) {
    std::fputs(concat("meshsmith: ", printable(message), "\n").c_str(), stderr);
    if (json) print(Json::object({{"error", message}}).pretty());
}

std::string describe_findings(std::string_view kind, const Findings& findings) {
    std::map<Code, std::size_t> totals;
    for (const Finding& finding : findings) ++totals[finding.code];
    std::map<Code, std::size_t> shown;
    std::string text;
    for (const Finding& finding : findings) {
        // Each of these two codes covers changes that are quite unlike each other.
        const std::size_t most = finding.code == Code::file_repaired || finding.code == Code::content_dropped ? 3 : 1;
        const std::size_t number = ++shown[finding.code];
        if (number > most) continue;
        const std::size_t more = number == most ? totals[finding.code] - most : 0;
        text += concat("  ", kind, " [", to_string(finding.code), "]: ", printable(finding.message),
                       finding.where.empty() ? "" : concat(" At ", printable(finding.where), "."),
                       more == 0 ? "" : concat(" --json lists ", grouped(more), " more like it."), "\n");
        if (!finding.remedy.empty()) text += concat("    ", printable(finding.remedy), "\n");
    }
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
        text += key == "refusals" || key == "warnings"
                    ? describe_findings(key.substr(0, key.size() - 1), read_findings(value))
                    : outline_entry(key, value);
    }
    return text;
}

}  // namespace meshsmith::cli
