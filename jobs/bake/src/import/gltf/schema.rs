//! The members of a glTF document that decide where its triangles are. A fault in any other is no reason to refuse a level.

use serde::de::IgnoredAny;

use super::json::{List, Whole, objects};

objects! {
    /// Read first, since the rest may follow other rules.
    Preamble {
        "asset" => asset: Option<Asset> = None,
        "extensionsRequired" => required: List<String> = List::empty(),
    }
    Asset {
        "version" => version: Option<String> = None,
        "minVersion" => min_version: Option<String> = None,
    }

    Root {
        "scene" => scene: Option<Whole> = None,
        "scenes" => scenes: List<Scene> = List::empty(),
        "nodes" => nodes: List<Node> = List::empty(),
        "skins" => skins: List<Skin> = List::empty(),
        "meshes" => meshes: List<Mesh> = List::empty(),
        "accessors" => accessors: List<Accessor> = List::empty(),
        "bufferViews" => views: List<View> = List::empty(),
        "buffers" => buffers: List<Buffer> = List::empty(),
    }
    Scene {
        "nodes" => nodes: List<Whole> = List::empty(),
    }
    Node {
        "children" => children: List<Whole> = List::empty(),
        "mesh" => mesh: Option<Whole> = None,
        "skin" => skin: Option<Whole> = None,
        "weights" => weights: Option<List<f32>> = None,
        "matrix" => matrix: Option<Box<[f32; 16]>> = None,
        "translation" => translation: Option<[f32; 3]> = None,
        "rotation" => rotation: Option<[f32; 4]> = None,
        "scale" => scale: Option<[f32; 3]> = None,
        "extensions" => extensions: Option<Box<NodeExtensions>> = None,
    }
    NodeExtensions {
        "EXT_mesh_gpu_instancing" => instancing: Option<Instancing> = None,
        "KHR_node_visibility" => visibility: Option<Visibility> = None,
    }
    Instancing {
        "attributes" => attributes: Option<InstanceAttributes> = None,
    }
    InstanceAttributes {
        "TRANSLATION" => translation: Option<Whole> = None,
        "ROTATION" => rotation: Option<Whole> = None,
        "SCALE" => scale: Option<Whole> = None,
    }
    Visibility {
        "visible" => visible: bool = true,
    }
    Skin {
        "joints" => joints: List<Whole> = List::empty(),
        "inverseBindMatrices" => inverse_binds: Option<Whole> = None,
    }

    Mesh {
        "primitives" => primitives: List<Primitive> = List::empty(),
        "weights" => weights: List<f32> = List::empty(),
    }
    Primitive {
        "attributes" => attributes: Attributes,
        "indices" => indices: Option<Whole> = None,
        "mode" => mode: Whole = Whole(4),
        "targets" => targets: List<Target> = List::empty(),
        "extensions" => extensions: Option<PrimitiveExtensions> = None,
    }
    #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
    Attributes {
        "POSITION" => positions: Option<Whole> = None,
        "JOINTS_0" => joints: Option<Whole> = None,
        "WEIGHTS_0" => weights: Option<Whole> = None,
        "JOINTS_1" => more_joints: Option<Whole> = None,
        "WEIGHTS_1" => more_weights: Option<Whole> = None,
    }
    Target {
        "POSITION" => offsets: Option<Whole> = None,
    }
    PrimitiveExtensions {
        "KHR_draco_mesh_compression" => draco: Option<IgnoredAny> = None,
    }

    Accessor {
        "bufferView" => view: Option<Whole> = None,
        "byteOffset" => offset: Whole = Whole(0),
        "componentType" => component: Whole,
        "normalized" => normalized: bool = false,
        "count" => count: Whole,
        "type" => shape: String,
        "sparse" => sparse: Option<Box<Sparse>> = None,
    }
    Sparse {
        "count" => count: Whole,
        "indices" => indices: SparseIndices,
        "values" => values: SparseValues,
    }
    SparseIndices {
        "bufferView" => view: Whole,
        "byteOffset" => offset: Whole = Whole(0),
        "componentType" => component: Whole,
    }
    SparseValues {
        "bufferView" => view: Whole,
        "byteOffset" => offset: Whole = Whole(0),
    }
    View {
        "buffer" => buffer: Whole,
        "byteOffset" => offset: Whole = Whole(0),
        "byteLength" => length: Whole,
        "byteStride" => stride: Whole = Whole(0),
        "extensions" => extensions: Option<ViewExtensions> = None,
    }
    ViewExtensions {
        "EXT_meshopt_compression" => ext_meshopt: Option<IgnoredAny> = None,
        "KHR_meshopt_compression" => khr_meshopt: Option<IgnoredAny> = None,
    }
    Buffer {
        "uri" => uri: Option<String> = None,
    }
}
