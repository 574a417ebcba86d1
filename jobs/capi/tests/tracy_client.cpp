// throng_tracy.hpp against Tracy's real client. A thread of this process plays the viewer, on this process's own port.
#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstring>
#include <thread>

#include <common/TracyProtocol.hpp>
#include <common/tracy_lz4.hpp>
#include <throng_tracy.hpp>

#include "../../../samples/cpp/courtyard.h"

static void require(bool holds, const std::string& what) {
    if (holds) return;
    std::fprintf(stderr, "it is not so that %s\n", what.c_str());
    _exit(1);
}

template <typename Condition>
static void wait_for(const std::string& what, Condition condition) {
    for (int tries = 0; !condition(); ++tries) {
        require(tries < 6000, what);
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
}

// The linker's --wrap sends the header's calls through these. Each zone must end with the context that it began with.
static std::vector<___tracy_c_zone_context> open_zones;
extern "C" {
TracyCZoneCtx __real____tracy_emit_zone_begin_alloc(uint64_t place, int32_t active);
void __real____tracy_emit_zone_end(TracyCZoneCtx zone);

TracyCZoneCtx __wrap____tracy_emit_zone_begin_alloc(uint64_t place, int32_t active) {
    return open_zones.emplace_back(__real____tracy_emit_zone_begin_alloc(place, active));
}

void __wrap____tracy_emit_zone_end(TracyCZoneCtx zone) {
    require(!open_zones.empty() && !std::memcmp(&zone, &open_zones.back(), sizeof zone), "zones nest");
    open_zones.pop_back();
    __real____tracy_emit_zone_end(zone);
}
}

static sockaddr_in own_listener() {
    sockaddr_in address{};
    wait_for("Tracy listens", [&] {
        for (int file = 3; file < 64; ++file) {
            int listens = 0;
            socklen_t size = sizeof listens, address_size = sizeof address;
            getsockopt(file, SOL_SOCKET, SO_ACCEPTCONN, &listens, &size);
            if (listens) return getsockname(file, reinterpret_cast<sockaddr*>(&address), &address_size) == 0;
        }
        return false;
    });
    require(address.sin_family == AF_INET && address.sin_addr.s_addr == htonl(INADDR_LOOPBACK), "it is on 127.0.0.1");
    return address;
}

// Keeps all that the client sends, decompressed. Names are in it as plain text.
class Viewer {
public:
    Viewer() {
        const sockaddr_in address = own_listener();
        require(connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0, "it connects");
        const uint32_t protocol = tracy::ProtocolVersion;
        send(socket_, tracy::HandshakeShibboleth, tracy::HandshakeShibbolethSize, 0);
        send(socket_, &protocol, sizeof protocol, 0);
        const std::string greeting = receive(1 + sizeof(tracy::WelcomeMessage) + sizeof(tracy::OnDemandPayloadMessage));
        require(greeting[0] == tracy::HandshakeWelcome, "it is welcome");
        std::thread([this] { while (true) read_block(); }).detach();
    }

    bool has(const std::string& bytes) {
        const std::lock_guard<std::mutex> lock(mutex_);
        return events_.find(bytes) != std::string::npos;
    }

private:
    std::string receive(size_t size) {
        std::string bytes(size, 0);
        require(recv(socket_, bytes.data(), size, MSG_WAITALL) == ssize_t(size), "the client keeps talking");
        return bytes;
    }

    void read_block() {
        tracy::lz4sz_t size;
        std::memcpy(&size, receive(sizeof size).data(), sizeof size);
        const std::string packed = receive(size);
        std::string block(tracy::TargetFrameSize, 0);
        const std::lock_guard<std::mutex> lock(mutex_);
        const int length = tracy::LZ4_decompress_safe_usingDict(packed.data(), block.data(), int(size), int(block.size()),
                                                                events_.data(), int(events_.size()));
        require(length >= 0, "a block decompresses");
        events_.append(block, 0, length);
    }

    const int socket_ = socket(AF_INET, SOCK_STREAM, 0);
    std::mutex mutex_;
    std::string events_;
};

int main() {
    ThrongError error;
    const courtyard::World world = courtyard::create();
    const auto step = [&] { check(throng_step(world.get(), courtyard::dt, nullptr, nullptr, &error), error); };
    check(throng::send_to_tracy(world.get(), &error), error);
    step();

    Viewer viewer;
    wait_for("Tracy sees the viewer", [] { return TracyCIsConnected; });
    for (int frame = 0; frame < 3; ++frame) step();
    require(open_zones.empty(), "every zone has ended");

    // A zone's place is its function, its file and its name, with a NUL between each.
    for (uint32_t job = 0; job < throng_job_count(world.get()); ++job) {
        ThrongJobInfo info;
        check(throng_job_info(world.get(), job, &info, &error), error);
        const std::string name(info.name.chars, info.name.length);
        wait_for("there is a zone for " + name, [&] { return viewer.has(name + '\0' + "throng" + '\0' + name); });
    }
    wait_for("an inner zone names its file", [&] { return viewer.has(std::string(".rs") + '\0'); });
    // Plots and frames are sent as the addresses of their names.
    for (const char* name : {throng::tracy_hooks::lasting({"sight.rays", 10}), throng::tracy_hooks::frame_name}) {
        const std::string address(reinterpret_cast<const char*>(&name), sizeof name);
        wait_for(std::string("there is a plot or a frame called ") + name, [&] { return viewer.has(address); });
    }
    std::puts("Tracy's client sent throng's zones, plots and frames");
    std::fflush(stdout);
    // The client would wait for the viewer's goodbye.
    _exit(0);
}
