#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

/// SQLite and PostgreSQL behind one interface. Statements are in the SQL that both speak, with `$1` for parameters.
namespace meshsmith::storage {

/// The database or the disk failed, which no input can cause and a retry may cure.
struct Outage : std::runtime_error {
    using std::runtime_error::runtime_error;
};

struct Value {
    std::variant<std::monostate, std::int64_t, std::string> content;

    Value() = default;
    Value(std::string_view text) : content(std::string(text)) {}
    Value(const std::string& text) : content(text) {}
    Value(const char* text) : content(std::string(text)) {}
    Value(std::integral auto number) : content(static_cast<std::int64_t>(number)) {}
};

using Values = std::vector<Value>;

/// A null is empty text, or zero.
struct Row {
    std::vector<std::string> texts;

    [[nodiscard]] const std::string& operator[](std::size_t column) const { return texts.at(column); }
    [[nodiscard]] std::int64_t number(std::size_t column) const;
};

using Rows = std::vector<Row>;

/// What statements run on: the database for a lone read, or one transaction. Failures are thrown as `Outage`.
class Sql {
public:
    virtual ~Sql() = default;

    virtual Rows run(const std::string& statement, const Values& values = {}) = 0;

    [[nodiscard]] std::optional<Row> first(const std::string& statement, const Values& values = {});
};

class Connection : public Sql {
public:
    /// Several statements, without parameters.
    virtual void run_script(const std::string& statements) = 0;
};

/// Shared transactions may run side by side. An exclusive one runs alone, across every process.
enum class Lock { shared, exclusive };

/// A pool of connections, for any threads.
class Database final : public Sql {
public:
    /// A `postgresql://` URL, or the path of an SQLite file, which is made if it is missing.
    explicit Database(std::string location);
    ~Database() override;

    [[nodiscard]] bool is_postgres() const;

    /// For reading: after a lost connection it is tried again.
    Rows run(const std::string& statement, const Values& values = {}) override;

    /// Durable when it returns, and undone if `work` throws. `work` must use only the connection that it is given.
    void transact(Lock lock, const std::function<void(Connection&)>& work);

private:
    struct Pool;
    std::unique_ptr<Pool> pool_;
};

[[nodiscard]] bool is_postgres_url(std::string_view location);
[[nodiscard]] std::unique_ptr<Connection> connect_sqlite(const std::string& path);
[[nodiscard]] std::unique_ptr<Connection> connect_postgres(const std::string& url);

/// Applies the scripts that the database has not had, in order and in one transaction. Script n makes version n + 1.
/// False, with nothing changed, if it is of a later version than these make.
[[nodiscard]] bool migrate(Database& database, const std::vector<std::string>& scripts);

}  // namespace meshsmith::storage
