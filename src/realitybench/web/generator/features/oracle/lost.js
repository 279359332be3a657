// The queue already keeps a change's key until the change is settled.
if (fault("one-key")) page.keyOf = ({ kind }) => kind;
if (fault("blames-retry")) {
  around("isRefusal", (inner, change, reply, wasInDoubt) => inner(change, reply) || (wasInDoubt && reply.status >= 400));
}
