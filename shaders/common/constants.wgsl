// The fixed tolerances and tuning constants of the step. The values that users can change are in `Params`.

// Values of `node::motion_bound` that force a body's contacts to be collided anew. FAR means that its velocity was set,
// PLACED that a call moved or changed it, and REARRANGED that it has just fallen asleep, woken or changed its cluster.
const PLACED = 1.5 * FAR;
const REARRANGED = 2.0 * FAR;

// A pair's tolerances are capped by these shares of its smaller collider, so that millimetre parts do not sink.
// The margin follows the bounding radius; the others follow the smallest half extent.
const MARGIN_SHARE = 0.2f;
const SLOP_SHARE = 0.05f;
const RECYCLING_SHARE = 0.02f;
// Shapes whose centres coincide are taken to be apart by up to this share of the thinner one.
const SCATTER_SHARE = 1e-3f;

// A force that moves a body by less than this share of the margin in a step needs no new look at its contacts.
const HARMLESS_SHARE = 0.05f;

// A body whose mass or time step is set below this share of what it was loses its warm start.
const LIGHTENED_SHARE = 0.75f;

// The length of a *tie*, as a share of the slop. An axis or point must be better by a tie to displace another, so that
// the choice does not flicker.
const TIE_SHARE = 0.1f;
// Cuboids whose faces overlap by fewer ties than this only graze.
const GRAZE_TIES = 4.0f;

// Contact points share a manifold only if their normals agree to these cosines: about 6 degrees along a capsule, whose
// points slide off its curve beyond that, and 25 between faces.
const SHARED_ROUNDED_NORMAL = 0.995f;
const SHARED_FACE_NORMAL = 0.9f;

// A point that carries this share of a manifold's load counts fully towards its centre of friction.
const BEARING_SHARE = 0.02f;

// A pair that has yet to meet is advanced to its time of impact, in at most this many iterations, if on the way it
// slides past by more than this share of its smallest half extent.
const SWEEP_ITERATIONS = 4u;
const SWEEP_SHARE = 0.02f;

// Beyond these an environment has blown up: m/s or rad/s, and metres.
const RUNAWAY_SPEED = 1e6f;
const RUNAWAY_DISTANCE = 1e10f;

// The share of a joint's error that one substep corrects, and the share of its impulse that a free-form joint keeps.
// They give a soft constraint at a quarter of the substep rate, with a damping ratio of 2.
const JOINT_BIAS = 0.28f;
const JOINT_FIRMNESS = 0.9f;
// The fastest that an angle is pushed back within its limits, in rad/s.
const LIMIT_PUSH_SPIN = 3.0f;
