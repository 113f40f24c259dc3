#include "support/scripted/script.hpp"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <stdexcept>
#include <utility>

namespace penstock::scripted {
namespace {

using std::chrono::milliseconds;

int number(std::string_view text) { return text.empty() ? 0 : std::stoi(std::string{text}); }

}  // namespace

Stage::Stage(Setup& setup)
    : journal{setup.config().has("journal") ? setup.resolve(setup.config().string("journal")) : ""},
      gates{setup.resolve(setup.config().string("gates", "."))},
      script{setup.config().string("script", "")},
      ordering{setup.config().string("ordering", "key")},
      control{setup.control()} {}

Performance::Performance(Stage& stage, const Record& record, std::size_t batch_size)
    : stage_{stage},
      record_{record},
      entry_{stage.journal.open(record.raw(), batch_size)},
      words_{stage.script + ' '} {
    words_ += record.value().substr(0, record.value().find('|'));
}

std::optional<Outcome> Performance::advance(bool cancelled) {
    for (auto step = Step::Next; step == Step::Next && next_ < words_.size();) {
        const auto rest = std::string_view{words_}.substr(next_);
        const auto word = rest.substr(0, rest.find(' '));
        const auto name = word.substr(0, word.find('='));
        step = act(name, word.substr(std::min(name.size() + 1, word.size())), cancelled);
        if (step == Step::Wait) return std::nullopt;
        next_ += word.size() + 1;
    }
    close(outcome_.is_done() && completions > 0);
    return outcome_;
}

Performance::Step Performance::act(std::string_view word, std::string_view argument,
                                   bool cancelled) {
    if (word.empty() || command(word, argument)) return Step::Next;
    if (word == "sleep") {
        sleeping_ = !sleeping_;
        wake_at = Clock::now() + milliseconds{number(argument)};
        return sleeping_ ? Step::Wait : Step::Next;
    }
    const auto is_open = [&] { return ::access(gate(argument).c_str(), F_OK) == 0; };
    if (word == "gate") return wait_unless(is_open());
    if (word == "await-cancel") return wait_unless(cancelled);
    if (word == "until") return is_open() ? Step::End : Step::Next;
    if (word == "times") {
        return std::cmp_greater(record_.attempt(), number(argument)) ? Step::End : Step::Next;
    }
    if (word == "open") {
        std::ofstream{gate(argument)}.flush();
    } else if (word == "emit") {
        emitted = Message{argument, record_.key(), record_.value()};
    } else if (word == "drop" || word == "twice") {
        completions = word == "drop" ? 0 : 2;
    } else {
        return fail(word, argument);
    }
    return Step::Next;
}

Performance::Step Performance::fail(std::string_view word, std::string_view argument) {
    if (word == "retry") {
        outcome_ = retry("scripted retry");
    } else if (word == "reject" || word == "poison") {
        outcome_ = reject("scripted rejection");
    } else if (word == "unavailable") {
        outcome_ = unavailable("scripted outage", milliseconds{number(argument)});
    } else if (word == "unknown-code") {
        outcome_ = Outcome{77};
    } else if (word == "crash") {
        std::raise(SIGSEGV);
    } else {
        close(false);
        if (word == "throw-int") throw 7;
        throw std::runtime_error{word == "throw" ? "scripted exception" : "unknown word in script"};
    }
    return Step::End;
}

bool Performance::command(std::string_view word, std::string_view argument) {
    const auto target = [&](int partition) {
        return Partition{std::string{record_.topic()}, partition};
    };
    if (word == "pause") {
        stage_.control.pause(target(number(argument)));
    } else if (word == "resume") {
        stage_.control.resume(target(number(argument)));
    } else if (word == "seek") {
        stage_.control.seek(target(record_.partition()), number(argument));
    } else if (word == "commit") {
        stage_.control.request_commit();
    } else if (word == "stop") {
        stage_.control.stop();
    } else {
        return false;
    }
    return true;
}

Performance::Step Performance::wait_unless(bool ready) {
    wake_at = Clock::now() + milliseconds{10};
    return ready ? Step::Next : Step::Wait;
}

std::string Performance::gate(std::string_view name) const {
    return stage_.gates + '/' + std::string{name};
}

void Performance::close(bool succeeded) {
    if (entry_) entry_->close(succeeded);
}

}  // namespace penstock::scripted
