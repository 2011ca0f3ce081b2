#include "server/storage/database.hpp"

#include <charconv>
#include <mutex>
#include <semaphore>

#include "base/text.hpp"

namespace meshsmith::storage {

std::int64_t Row::number(std::size_t column) const {
    const std::string& text = texts.at(column);
    std::int64_t value = 0;
    std::from_chars(text.data(), text.data() + text.size(), value);
    return value;
}

std::optional<Row> Sql::first(const std::string& statement, const Values& values) {
    Rows rows = run(statement, values);
    return rows.empty() ? std::nullopt : std::optional(std::move(rows.front()));
}

bool is_postgres_url(std::string_view location) {
    return location.starts_with("postgresql://") || location.starts_with("postgres://");
}

struct Database::Pool {
    static constexpr std::ptrdiff_t most_connections = 16;

    std::string location;
    std::counting_semaphore<most_connections> free_slots{most_connections};
    std::mutex mutex;
    std::vector<std::unique_ptr<Connection>> idle;
    std::mutex sqlite_writer;  ///< SQLite's own wait for the lock is by sleeping.

    std::unique_ptr<Connection> take_idle() {
        const std::scoped_lock lock(mutex);
        if (idle.empty()) return nullptr;
        std::unique_ptr<Connection> connection = std::move(idle.back());
        idle.pop_back();
        return connection;
    }

    /// `begin` is tried again on a new connection if an idle one turns out to be dead. One that fails is closed,
    /// which undoes its transaction.
    void use(const std::function<void(Connection&)>& begin, const std::function<void(Connection&)>& finish) {
        if (!free_slots.try_acquire_for(std::chrono::seconds(20))) throw Outage("every database connection is busy");
        const std::unique_ptr<Pool, void (*)(Pool*)> release(this, [](Pool* pool) { pool->free_slots.release(); });
        std::unique_ptr<Connection> connection = take_idle();
        try {
            if (connection) begin(*connection);
        } catch (const Outage&) {
            connection.reset();
        }
        if (!connection) {
            connection = is_postgres_url(location) ? connect_postgres(location) : connect_sqlite(location);
            begin(*connection);
        }
        if (finish) finish(*connection);
        const std::scoped_lock lock(mutex);
        idle.push_back(std::move(connection));
    }
};

Database::Database(std::string location) : pool_(std::make_unique<Pool>()) {
    pool_->location = std::move(location);
}

Database::~Database() = default;

bool Database::is_postgres() const {
    return is_postgres_url(pool_->location);
}

Rows Database::run(const std::string& statement, const Values& values) {
    Rows rows;
    pool_->use([&](Connection& connection) { rows = connection.run(statement, values); }, {});
    return rows;
}

void Database::transact(Lock lock, const std::function<void(Connection&)>& work) {
    std::unique_lock writer(pool_->sqlite_writer, std::defer_lock);
    if (!is_postgres()) writer.lock();
    const std::string begin = is_postgres() ? concat("BEGIN; SELECT pg_advisory_xact_lock",
                                                     lock == Lock::shared ? "_shared" : "", "(hashtext('meshsmith'))")
                                            : "BEGIN IMMEDIATE";
    pool_->use([&](Connection& connection) { connection.run_script(begin); },
               [&](Connection& connection) {
                   work(connection);
                   connection.run_script("COMMIT");
               });
}

bool migrate(Database& database, const std::vector<Migration>& migrations) {
    std::int64_t version = 0;
    database.transact(Lock::exclusive, [&](Connection& sql) {
        sql.run_script("CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY)");
        version = sql.first("SELECT MAX(version) FROM migrations")->number(0);
        for (; version < std::ssize(migrations); ++version) {
            if (const auto* script = std::get_if<std::string>(&migrations[version])) {
                sql.run_script(*script);
            } else {
                std::get<void (*)(Sql&)>(migrations[version])(sql);
            }
            sql.run("INSERT INTO migrations (version) VALUES ($1)", {version + 1});
        }
    });
    return version == std::ssize(migrations);
}

}  // namespace meshsmith::storage
