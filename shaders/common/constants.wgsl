// The fixed numbers of the step. Those that users can change are in `Params`.

// Motion bounds beyond the FAR of a body whose velocity has been set. It has been moved or changed by a call; and it has
// just fallen asleep, woken or changed its cluster.
const PLACED = 1.5 * FAR;
const REARRANGED = 2.0 * FAR;

// A pair's tolerances are capped by these shares of its smaller collider, so that millimetre parts do not sink.
// The margin follows the bounding radius; the others follow the smallest half extent.
const MARGIN_SHARE = 0.2f;
const SLOP_SHARE = 0.05f;
const RECYCLING_SHARE = 0.02f;
// Shapes with one centre are taken to be up to this far apart.
const SCATTER_SHARE = 1e-3f;

// Of the margin: a load that moves a body less than this in a step cannot catch its contacts out.
const HARMLESS_SHARE = 0.05f;

// A body whose mass or time step is set below this share of what it was loses its warm start.
const LIGHTENED_SHARE = 0.75f;

// Of the slop: how much better one axis or point must be to displace another, so that ties do not flicker.
const TIE_SHARE = 0.1f;
// Cuboids whose faces overlap by fewer ties than this only graze.
const GRAZE_TIES = 4.0f;

// Contact points share a manifold only if their normals agree to these cosines: about 6 degrees along a capsule, whose
// points slide off its curve beyond that, and 25 between faces.
const SHARED_ROUNDED_NORMAL = 0.995f;
const SHARED_FACE_NORMAL = 0.9f;

// A point that carries this share of a manifold's load counts fully towards its centre of friction.
const BEARING_SHARE = 0.02f;

// A pair that has yet to meet is moved to its time of impact, in at most this many goes, if on the way it slides
// past by more than this share of the smaller collider.
const SWEEP_ITERATIONS = 4u;
const SWEEP_SHARE = 0.02f;

// Beyond these an environment has blown up: m/s or rad/s, and metres.
const RUNAWAY_SPEED = 1e6f;
const RUNAWAY_DISTANCE = 1e10f;

// Of a joint's error, the share that one substep corrects; and how much of its impulse a free-form joint keeps. They
// are a soft step at a quarter of the substep rate, with a damping ratio of 2.
const JOINT_BIAS = 0.28f;
const JOINT_FIRMNESS = 0.9f;
// The fastest that an angle is pushed back within its limits, in rad/s.
const LIMIT_PUSH_SPIN = 3.0f;
