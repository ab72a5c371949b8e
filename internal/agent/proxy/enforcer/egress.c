//go:build ignore

// The egress allow-list of one cgroup. `go generate` builds egress.o from this; enforcer_linux.go mirrors the structures.
#include <linux/bpf.h>
#include <linux/in.h>
#include <bpf/bpf_helpers.h>

enum { REFUSE, ALLOW };
enum { SOCK_STREAM = 1, SOCK_DGRAM = 2 };

// An IPv4 address is kept as ::ffff:a.b.c.d, which is also how an IPv6 socket reaches it.
struct destination {
	__u16 protocol;
	__be16 port;
	__be32 address[4];
};

struct rule {
	__u32 prefix_bits;
	struct destination to;
};

struct event {
	struct destination to;
	__u32 verdict;
};

struct {
	__uint(type, BPF_MAP_TYPE_LPM_TRIE);
	__uint(key_size, sizeof(struct rule));
	__uint(value_size, 1);
	__uint(max_entries, 4096);
	__uint(map_flags, BPF_F_NO_PREALLOC);
} rules SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 1 << 20);
} events SEC(".maps");

// One counter of the events for which the ring had no room.
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(__u64));
	__uint(max_entries, 1);
} lost SEC(".maps");

static __always_inline int report(struct event *e)
{
	__u32 first = 0;
	if (bpf_ringbuf_output(&events, e, sizeof(*e), 0) != 0) {
		__u64 *count = bpf_map_lookup_elem(&lost, &first);
		if (count)
			__sync_fetch_and_add(count, 1);
		return REFUSE; // nothing goes out unrecorded
	}
	return e->verdict == ALLOW ? ALLOW : REFUSE;
}

static __always_inline int judge(struct bpf_sock_addr *ctx, __be32 a, __be32 b, __be32 c, __be32 d)
{
	struct event e = {{ctx->protocol, ctx->user_port, {a, b, c, d}}, ALLOW};
	struct rule r = {8 * sizeof(struct destination), e.to};
	if (!bpf_map_lookup_elem(&rules, &r)) {
		r.to.port = 0; // a rule for any port
		if (!bpf_map_lookup_elem(&rules, &r))
			e.verdict = REFUSE;
	}
	return report(&e);
}

#define JUDGE4(ctx) judge(ctx, 0, 0, __builtin_bswap32(0xffff), ctx->user_ip4)
#define JUDGE6(ctx) judge(ctx, ctx->user_ip6[0], ctx->user_ip6[1], ctx->user_ip6[2], ctx->user_ip6[3])

SEC("cgroup/connect4") int connect4(struct bpf_sock_addr *ctx) { return JUDGE4(ctx); }
SEC("cgroup/connect6") int connect6(struct bpf_sock_addr *ctx) { return JUDGE6(ctx); }
SEC("cgroup/sendmsg4") int sendmsg4(struct bpf_sock_addr *ctx) { return JUDGE4(ctx); }
SEC("cgroup/sendmsg6") int sendmsg6(struct bpf_sock_addr *ctx) { return JUDGE6(ctx); }

// Ping, SCTP and the like send without passing the hooks above, so such sockets are not made at all.
SEC("cgroup/sock_create") int sock_create(struct bpf_sock *sk)
{
	struct event e = {{sk->protocol}, REFUSE};
	int plain = (sk->type == SOCK_STREAM && sk->protocol == IPPROTO_TCP) || (sk->type == SOCK_DGRAM && sk->protocol == IPPROTO_UDP);
	// Go asks for multipath TCP whenever it listens, and falls back. That is no attempt to get out.
	if (sk->protocol == IPPROTO_MPTCP)
		return REFUSE;
	return plain ? ALLOW : report(&e);
}
