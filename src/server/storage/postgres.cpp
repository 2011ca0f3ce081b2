#include <array>
#include <map>

#include <libpq-fe.h>

#include "base/text.hpp"
#include "server/storage/database.hpp"

namespace meshsmith::storage {
namespace {

class Postgres final : public Connection {
public:
    explicit Postgres(const std::string& url) {
        // libpq's own message for a malformed URL quotes it, password and all.
        PQconninfoOption* const parsed = PQconninfoParse(url.c_str(), nullptr);
        if (!parsed) throw Outage("the PostgreSQL URL is malformed");
        PQconninfoFree(parsed);
        // The URL comes last, so that its own settings win.
        const std::array<const char*, 6> keys{"connect_timeout", "tcp_user_timeout", "fallback_application_name",
                                              "client_encoding", "dbname",           nullptr};
        const std::array<const char*, 6> values{"10", "30000", "meshsmith", "UTF8", url.c_str(), nullptr};
        connection_.reset(PQconnectdbParams(keys.data(), values.data(), 1));
        if (PQstatus(connection_.get()) != CONNECTION_OK) fail();
        run_script("SET lock_timeout = '10s'");
        PQsetNoticeProcessor(connection_.get(), [](void*, const char*) {}, nullptr);
    }

    void run_script(const std::string& statements) override { checked(PQexec(connection_.get(), statements.c_str())); }

    Rows run(const std::string& statement, const Values& values) override {
        std::vector<std::string> numbers(values.size());
        std::vector<const char*> texts(values.size());
        for (std::size_t i = 0; i < values.size(); ++i) {
            if (const auto* text = std::get_if<std::string>(&values[i].content)) texts[i] = text->c_str();
            if (const auto* number = std::get_if<std::int64_t>(&values[i].content))
                texts[i] = (numbers[i] = std::to_string(*number)).c_str();
        }
        const Answer answer =
            checked(PQexecPrepared(connection_.get(), prepared(statement).c_str(), static_cast<int>(texts.size()),
                                   texts.data(), nullptr, nullptr, 0));
        Rows rows(PQntuples(answer.get()));
        for (int row = 0; row < std::ssize(rows); ++row)
            for (int column = 0; column < PQnfields(answer.get()); ++column)
                rows[row].texts.emplace_back(PQgetvalue(answer.get(), row, column));
        return rows;
    }

private:
    using Answer = std::unique_ptr<PGresult, decltype(&PQclear)>;

    [[noreturn]] void fail() const {
        const std::string_view message = PQerrorMessage(connection_.get());
        throw Outage(concat("PostgreSQL says: ", message.substr(0, message.find('\n'))));
    }

    Answer checked(PGresult* result) const {
        Answer answer(result, PQclear);
        if (PQresultStatus(result) != PGRES_COMMAND_OK && PQresultStatus(result) != PGRES_TUPLES_OK) fail();
        return answer;
    }

    const std::string& prepared(const std::string& statement) {
        if (const auto known = names_.find(statement); known != names_.end()) return known->second;
        const std::string name = concat("s", names_.size());
        checked(PQprepare(connection_.get(), name.c_str(), statement.c_str(), 0, nullptr));
        return names_[statement] = name;
    }

    std::unique_ptr<PGconn, decltype(&PQfinish)> connection_{nullptr, PQfinish};
    std::map<std::string, std::string> names_;
};

}  // namespace

std::unique_ptr<Connection> connect_postgres(const std::string& url) {
    return std::make_unique<Postgres>(url);
}

}  // namespace meshsmith::storage
