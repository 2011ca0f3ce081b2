#include "base/findings.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <utility>

#include "base/text.hpp"

namespace meshsmith {
namespace {

struct CodeRow {
    Code code;
    std::string_view name;
    unsigned traits;
};

constexpr unsigned operator|(CodeTrait a, CodeTrait b) {
    return std::to_underlying(a) | std::to_underlying(b);
}

constexpr auto code_table = [] {
    using enum CodeTrait;
    return std::to_array<CodeRow>({
#define MESHSMITH_CODE(name, traits) {Code::name, #name, static_cast<unsigned>(traits)},
#include "meshsmith/codes.inc"
#undef MESHSMITH_CODE
    });
}();

void add_figure(Json& json, std::string_view key, const Figure& value) {
    if (const auto* name = std::get_if<std::string>(&value)) json[key] = *name;
    if (const auto* number = std::get_if<double>(&value)) {
        const bool whole = *number == std::floor(*number) && std::abs(*number) < 0x1p53;
        json[key] = whole ? Json(static_cast<std::int64_t>(*number)) : Json(*number);
    }
}

}  // namespace

std::string_view to_string(Code code) {
    const auto* row = std::ranges::find(code_table, code, &CodeRow::code);
    return row == code_table.end() ? "unknown" : row->name;
}

bool has_trait(Code code, CodeTrait trait) {
    const auto* row = std::ranges::find(code_table, code, &CodeRow::code);
    return row != code_table.end() && (row->traits & std::to_underlying(trait)) != 0;
}

std::vector<Code> all_codes() {
    return {std::from_range, code_table | std::views::transform(&CodeRow::code)};
}

void report(Findings& findings, Finding finding) {
    constexpr std::ptrdiff_t most_of_one_code = 100;
    const auto summary = std::ranges::find(findings, Code::more_findings, &Finding::code);
    if (std::ranges::count(findings, finding.code, &Finding::code) < most_of_one_code) {
        findings.insert(summary, std::move(finding));
    } else if (summary != findings.end()) {
        ++std::get<double>(summary->found);
    } else {
        findings.push_back({.code = Code::more_findings,
                            .message = "There are more of the kinds above than can be listed.",
                            .found = 1.0,
                            .remedy = "Fix those listed, then check again."});
    }
}

void report_places(Findings& findings, Code code, std::span<const std::string> places, std::string_view message,
                   std::string_view remedy) {
    if (places.empty()) return;
    report(findings, {code, std::string(message), listed(places), figure(places.size()), {}, std::string(remedy)});
}

Finding over_limit(Code code, std::string_view fact, std::uint64_t found, std::uint64_t limit, std::string where,
                   std::string_view remedy) {
    std::string message = concat(fact, "; the limit is ", grouped(limit), ".");
    return {code, std::move(message), std::move(where), figure(found), figure(limit), std::string(remedy)};
}

std::unexpected<Verdict> refused(Finding refusal) {
    return std::unexpected(Verdict{.refusals = {std::move(refusal)}});
}

std::string flag_of(std::string_view option) {
    std::string flag = "--";
    for (const char letter : option)
        flag += letter >= 'A' && letter <= 'Z' ? "-" + lower_case({&letter, 1}) : std::string(1, letter);
    return flag;
}

void Remedy::add(std::string_view words) {
    text += words;
}

void Remedy::add(const Fix& fix) {
    text += concat(flag_of(fix.option), fix.value.empty() ? "" : " ", fix.value);
    fixes.push_back(fix);
}

Finding with_remedy(Finding finding, Remedy remedy) {
    finding.remedy = std::move(remedy.text);
    finding.fixes = std::move(remedy.fixes);
    return finding;
}

std::string place(std::string_view name, std::string_view pointer) {
    return name.empty() ? std::string(pointer) : concat(in_quotes(name), " (", pointer, ")");
}

Json json_of(const Findings& findings) {
    Json list = Json::array();
    for (const Finding& finding : findings) {
        Json json = Json::object({{"code", to_string(finding.code)}, {"message", finding.message}});
        if (!finding.where.empty()) json["where"] = finding.where;
        add_figure(json, "found", finding.found);
        add_figure(json, "limit", finding.limit);
        if (!finding.remedy.empty()) json["remedy"] = finding.remedy;
        for (const auto& [option, value] : finding.fixes)
            json["fixes"].push_back(
                Json::object({{"option", option}, {"value", value.empty() ? Json() : Json(value)}}));
        if (!finding.details.empty()) json["details"] = finding.details;
        list.push_back(std::move(json));
    }
    return list;
}

Json json_of(const Verdict& verdict) {
    return Json::object({{"accepted", verdict.accepted()},
                         {"refusals", json_of(verdict.refusals)},
                         {"warnings", json_of(verdict.warnings)}});
}

std::string to_json(const Verdict& verdict) {
    return json_of(verdict).pretty();
}

Findings read_findings(JsonView list) {
    Findings findings;
    for (const JsonView& json : list.items()) {
        const auto text = [&](std::string_view key) { return std::string(json[key].text().value_or("")); };
        const auto value = [&](std::string_view key) {
            return json[key].number() ? Figure(*json[key].number()) : json[key].text() ? Figure(text(key)) : Figure();
        };
        const auto* row = std::ranges::find(code_table, text("code"), &CodeRow::name);
        if (row == code_table.end()) continue;
        Finding& finding = findings.emplace_back(row->code, text("message"), text("where"), value("found"),
                                                 value("limit"), text("remedy"));
        for (const JsonView& detail : json["details"].items()) finding.details.emplace_back(detail.text().value_or(""));
        for (const JsonView& fix : json["fixes"].items())
            finding.fixes.push_back({.option = std::string(fix["option"].text().value_or("")),
                                     .value = std::string(fix["value"].text().value_or(""))});
    }
    return findings;
}

void read_json(JsonView list, Findings& findings) {
    findings = read_findings(list);
}

}  // namespace meshsmith
