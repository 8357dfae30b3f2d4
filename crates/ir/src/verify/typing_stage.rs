//! The typing rules of subgroup, pipeline and ray-tracing operations.

use super::{Checked, Typing};
use crate::{Class, HitObject, Opaque, Pipeline, Ray, RayQuery, Reduce, Scalar, ScanKind, Subgroup, Type, TypeId};

impl Typing<'_> {
    fn mask(&mut self, position: usize) -> Checked<TypeId> {
        self.vector(position, Scalar::U32, 4)
    }

    fn cluster_size(&self, position: usize) -> Checked {
        let valid = !self.has(position) || self.operands[position].is_constant();
        self.want(valid, position, "a constant").and(self.optional(position, Class::Integer, 1))
    }

    pub(super) fn subgroup(&mut self, op: Subgroup) -> Checked<TypeId> {
        use Subgroup::*;
        let mask = self.module.vector_type(Scalar::U32, 4);
        match op {
            Elect => Ok(TypeId::BOOL),
            All | Any | QuadAll | QuadAny => self.exact(0, TypeId::BOOL),
            Ballot => self.exact(0, TypeId::BOOL).and(Ok(mask)),
            AllEqual => self.lanes(0, Class::Any).and(Ok(TypeId::BOOL)),
            InverseBallot => self.mask(0).and(Ok(TypeId::BOOL)),
            BallotBit => self.mask(0).and(self.exact(1, TypeId::U32)).and(Ok(TypeId::BOOL)),
            BallotCount => self.mask(0).and(self.known(1, ScanKind::ALL.len())).and(Ok(TypeId::U32)),
            BallotFirst | BallotLast => self.mask(0).and(Ok(TypeId::U32)),
            BroadcastFirst => self.lanes(0, Class::Any).and(Ok(self.ty(0))),
            Broadcast | Shuffle | ShuffleXor | ShuffleUp | ShuffleDown | Rotate | QuadBroadcast => {
                self.lanes(0, Class::Any).and(self.exact(1, TypeId::U32)).and(self.cluster_size(2)).and(Ok(self.ty(0)))
            }
            Partition => self.lanes(0, Class::Any).and(Ok(mask)),
            QuadSwap => self.lanes(0, Class::Any).and(self.known(1, 3)).and(Ok(self.ty(0))),
        }
    }

    pub(super) fn reduce(&mut self, op: Reduce) -> Checked<TypeId> {
        let class = if matches!(op, Reduce::And | Reduce::Or | Reduce::Xor) { Class::Logical } else { Class::Number };
        self.lanes(0, class).and(self.known(1, ScanKind::ALL.len())).and(self.cluster_size(2))?;
        if self.has(3) {
            self.mask(3)?;
        }
        Ok(self.ty(0))
    }

    pub(super) fn pipeline(&mut self, op: Pipeline) -> Checked<TypeId> {
        use Pipeline::*;
        match op {
            Discard | Kill | BeginInterlock | EndInterlock => {}
            IsHelper => return Ok(TypeId::BOOL),
            InterpolateAtCentroid | InterpolateAtSample | InterpolateAtOffset => {
                let value = self.pointer(0)?.0;
                let is_float = self.module.lanes(value).is_some_and(|(element, _)| element.is_float());
                self.want(is_float, 0, "a pointer to a float scalar or vector")?;
                match op {
                    InterpolateAtSample => self.integers(1..=1)?,
                    InterpolateAtOffset => self.counted(1, Class::Float, 2)?,
                    _ => {}
                }
                return Ok(value);
            }
            EmitVertex | EndPrimitive => self.known_if_present(0, 4)?,
            SetMeshOutputs => self.integers(0..=1)?,
            EmitMeshTasks if self.has(3) => self.integers(0..=2).and(self.pointer(3).map(drop))?,
            EmitMeshTasks => self.integers(0..=2)?,
        }
        Ok(TypeId::VOID)
    }

    fn scene(&self, position: usize) -> Checked {
        let is_scene = self.module[self.ty(position)] == Type::Opaque(Opaque::AccelerationStructure);
        self.want(is_scene, position, "an acceleration structure")
    }

    /// Checks an origin, a near distance, a direction and a far distance.
    fn ray_span(&mut self, origin: usize) -> Checked {
        [3, 1, 3, 1].into_iter().zip(origin..).try_for_each(|(count, at)| self.vector(at, Scalar::F32, count).map(drop))
    }

    pub(super) fn ray(&mut self, op: Ray) -> Checked<TypeId> {
        match op {
            Ray::TraceRay => {
                self.scene(0).and(self.integers(1..=5)).and(self.ray_span(6)).and(self.pointer(10))?;
                self.optional(11, Class::Float, 1).and(Ok(TypeId::VOID))
            }
            Ray::ExecuteCallable => self.integers(0..=0).and(self.pointer(1)).and(Ok(TypeId::VOID)),
            Ray::ReportIntersection => self.exact(0, TypeId::F32).and(self.integers(1..=1)).and(Ok(TypeId::BOOL)),
            Ray::IgnoreIntersection | Ray::TerminateRay => Ok(TypeId::VOID),
            Ray::SceneFromAddress => {
                self.exact(0, TypeId::U64).map(|_| self.module.intern_type(Type::Opaque(Opaque::AccelerationStructure)))
            }
        }
    }

    pub(super) fn ray_query(&mut self, op: RayQuery) -> Checked<TypeId> {
        use RayQuery::*;
        self.want(self.module[self.pointer(0)?.0] == Type::Opaque(Opaque::RayQuery), 0, "a pointer to a ray query")?;
        if op >= IntersectionType {
            self.known(1, 2)?;
        }
        let point = self.module.vector_type(Scalar::F32, 3);
        Ok(match op {
            Initialize => self.scene(1).and(self.integers(2..=3)).and(self.ray_span(4)).and(Ok(TypeId::VOID))?,
            Terminate | Confirm => TypeId::VOID,
            Generate => self.exact(1, TypeId::F32).and(Ok(TypeId::VOID))?,
            Proceed | CandidateBoxOpaque | FrontFace | IsSphere | IsLss => TypeId::BOOL,
            Near | Distance | SphereRadius | LssHitValue => TypeId::F32,
            WorldOrigin | WorldDirection | ObjectOrigin | ObjectDirection | SpherePosition => point,
            Flags | IntersectionType | InstanceCustomIndex | InstanceId | HitGroupOffset | GeometryIndex
            | PrimitiveIndex | ClusterId => self.integer_result(),
            Barycentrics => self.module.vector_type(Scalar::F32, 2),
            ObjectToWorld | WorldToObject => {
                self.module.intern_type(Type::Matrix { element: Scalar::F32, rows: 4, columns: 3 })
            }
            VertexPositions => self.module.array_type(point, 3),
            LssPositions => self.module.array_type(point, 2),
            LssRadii => self.module.array_type(TypeId::F32, 2),
        })
    }

    fn integer_result(&self) -> TypeId {
        self.declared.filter(|&declared| declared == TypeId::I32).unwrap_or(TypeId::U32)
    }

    pub(super) fn hit_object(&mut self, op: HitObject) -> Checked<TypeId> {
        use HitObject::*;
        if op != Reorder || self.has(0) {
            self.want(
                self.module[self.pointer(0)?.0] == Type::Opaque(Opaque::HitObject),
                0,
                "a pointer to a hit object",
            )?;
        }
        let point = self.module.vector_type(Scalar::F32, 3);
        let done = Ok(TypeId::VOID);
        match op {
            TraceRay => {
                self.scene(1).and(self.integers(2..=6)).and(self.ray_span(7)).and(self.pointer(11))?;
                self.optional(12, Class::Float, 1).and(done)
            }
            RecordHit => {
                self.scene(1).and(self.integers(2..=6)).and(self.optional(7, Class::Integer, 1))?;
                self.ray_span(8).and(self.pointer(12)).and(self.optional(13, Class::Float, 1)).and(done)
            }
            RecordMiss => self.integers(1..=2).and(self.ray_span(3)).and(self.optional(7, Class::Float, 1)).and(done),
            RecordQuery => {
                self.pointer(1).and(self.integers(2..=2)).and(self.pointer(3))?;
                self.optional(4, Class::Integer, 1).and(done)
            }
            RecordEmpty => done,
            SetRecordIndex => self.integers(1..=1).and(done),
            Execute | Attributes => self.pointer(1).and(done),
            Reorder => self.optional(1, Class::Integer, 1).and(self.optional(2, Class::Integer, 1)).and(done),
            IsEmpty | IsHit | IsMiss | IsSphere | IsLss => Ok(TypeId::BOOL),
            Flags | InstanceCustomIndex | InstanceId | GeometryIndex | PrimitiveIndex | Kind | RecordIndex
            | ClusterId => Ok(self.integer_result()),
            Near | Far | Time | SphereRadius => Ok(TypeId::F32),
            WorldOrigin | WorldDirection | ObjectOrigin | ObjectDirection | SpherePosition => Ok(point),
            ObjectToWorld | WorldToObject => {
                Ok(self.module.intern_type(Type::Matrix { element: Scalar::F32, rows: 4, columns: 3 }))
            }
            RecordHandle => Ok(self.module.vector_type(Scalar::U32, 2)),
            VertexPositions => Ok(self.module.array_type(point, 3)),
            LssPositions => Ok(self.module.array_type(point, 2)),
            LssRadii => Ok(self.module.array_type(TypeId::F32, 2)),
        }
    }
}
