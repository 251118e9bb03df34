/* Asks the kernel whose socket is at the other end of a loopback connection. */
#include "lib/os/system.h"
#include "service/index/index.h"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <sys/socket.h>

uid_t
peer_uid(int fd)
{
    struct sockaddr_in near = { 0 }, far = { 0 };
    socklen_t size = sizeof(near);
    if (getsockname(fd, (struct sockaddr *)&near, &size) < 0 || getpeername(fd, (struct sockaddr *)&far, &size) < 0)
        return (uid_t)-1;
    struct {
        struct nlmsghdr header;
        struct inet_diag_req_v2 request;
    } question = { { .nlmsg_len = sizeof(question), .nlmsg_type = SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST },
                   { .sdiag_family = AF_INET,
                     .sdiag_protocol = IPPROTO_TCP,
                     .idiag_states = ~0U,
                     .id = { .idiag_sport = far.sin_port,
                             .idiag_dport = near.sin_port,
                             .idiag_src = { far.sin_addr.s_addr },
                             .idiag_dst = { near.sin_addr.s_addr },
                             .idiag_cookie = { INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE } } } };
    struct {
        struct nlmsghdr header;
        struct inet_diag_msg message;
    } answer = { 0 };
    AUTO_CLOSE int kernel = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    bool known = kernel >= 0 && send(kernel, &question, sizeof(question), 0) > 0 &&
                 recv(kernel, &answer, sizeof(answer), MSG_DONTWAIT) == sizeof(answer) &&
                 answer.header.nlmsg_type == SOCK_DIAG_BY_FAMILY && answer.message.idiag_inode;
    return known ? answer.message.idiag_uid : (uid_t)-1;
}
