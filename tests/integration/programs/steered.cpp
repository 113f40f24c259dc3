// Starts paused over three records of one key, and prints the offset of each call. Another thread
// resumes it, seeks back to the second record, and stops it.

#include <iostream>
#include <penstock/app.hpp>
#include <semaphore>
#include <thread>

int main(int, char** argv) try {
    std::counting_semaphore<> reached_end{0};
    const auto print = [&](const penstock::Record& record, penstock::Context&) {
        std::cout << record.offset() << ' ';
        if (record.offset() == 2) reached_end.release();
        return penstock::done();
    };
    auto app =
        penstock::App::from_yaml(argv[1], {penstock::handler("print", print)}, {.paused = true});
    const std::jthread steering{[&app, &reached_end, control = app.control()] {
        // Time for a pause that did not hold to show itself.
        if (reached_end.try_acquire_for(std::chrono::seconds{1})) std::cout << "too early ";
        std::cout << "resuming ";
        control.resume();
        reached_end.acquire();
        control.seek({}, 1);
        reached_end.acquire();
        app.stop();
    }};
    return app.run();
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
