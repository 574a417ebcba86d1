// Spans in place of the pointers that some structs hold.
using System;
using System.Runtime.InteropServices;

namespace Throng
{
    public partial struct ThrongVec3
    {
        public ThrongVec3(float x, float y, float z)
        {
            X = x;
            Y = y;
            Z = z;
        }
    }

    public unsafe partial struct ThrongSpan
    {
        /// <summary>The world's own memory, which may move when the world next changes.</summary>
        internal readonly Span<T> AsSpan<T>() where T : unmanaged =>
            new Span<T>((void*)Data, checked((int)(Size / (nuint)sizeof(T))));
    }

    public unsafe partial struct ThrongMesh
    {
        internal ThrongMesh(ThrongVec3* vertices, int vertexCount, uint* indices, int indexCount)
        {
            if (indexCount % 3 != 0) throw new ArgumentException("A triangle has three.", nameof(indices));
            Vertices = vertices;
            VertexCount = (nuint)vertexCount;
            Indices = indices;
            TriangleCount = (nuint)(indexCount / 3);
        }
    }

    public sealed unsafe partial class ThrongBytes
    {
        public byte[] ToArray()
        {
            using var lease = Lease.ToRead(this);
            int size = checked((int)Native.throng_bytes_size(lease.Pointer));
            return new ReadOnlySpan<byte>(Native.throng_bytes_data(lease.Pointer), size).ToArray();
        }
    }

    public sealed unsafe partial class ThrongPiece
    {
        /// <summary>Builds a piece's BVH, from three indices for each triangle. It can run on a loading thread.</summary>
        public static ThrongPiece Create(
            ReadOnlySpan<ThrongVec3> vertices, ReadOnlySpan<uint> indices, uint layers = uint.MaxValue,
            ThrongConvention? convention = null)
        {
            fixed (ThrongVec3* vertexPointer = &MemoryMarshal.GetReference(vertices))
            fixed (uint* indexPointer = &MemoryMarshal.GetReference(indices))
            {
                var mesh = new ThrongMesh(vertexPointer, vertices.Length, indexPointer, indices.Length);
                return convention.HasValue ? CreateIn(convention.Value, mesh, layers) : Create(mesh, layers);
            }
        }
    }

    public sealed unsafe partial class ThrongWorld
    {
        /// <summary>A shape for obstacles, from three indices for each triangle.</summary>
        public ThrongShape AddMeshShape(ReadOnlySpan<ThrongVec3> vertices, ReadOnlySpan<uint> indices)
        {
            fixed (ThrongVec3* vertexPointer = &MemoryMarshal.GetReference(vertices))
            fixed (uint* indexPointer = &MemoryMarshal.GetReference(indices))
                return AddMeshShape(new ThrongMesh(vertexPointer, vertices.Length, indexPointer, indices.Length));
        }
    }

    public sealed unsafe partial class ThrongNavMesh
    {
        /// <summary>The spans take the place of the arrays in <paramref name="def"/>. With no corner counts, all
        /// polygons are triangles. With no areas, all are in area 0.</summary>
        public static ThrongNavMesh Create(
            ThrongNavMeshDef def, ReadOnlySpan<ThrongVec3> vertices, ReadOnlySpan<uint> indices,
            ReadOnlySpan<uint> cornerCounts = default, ReadOnlySpan<byte> areas = default,
            ReadOnlySpan<ThrongNavLink> links = default, ThrongConvention? convention = null)
        {
            int polygons = cornerCounts.IsEmpty ? indices.Length / 3 : cornerCounts.Length;
            if (!areas.IsEmpty) Check.SameLength(areas.Length, polygons, nameof(areas));
            fixed (ThrongVec3* vertexPointer = &MemoryMarshal.GetReference(vertices))
            fixed (uint* indexPointer = &MemoryMarshal.GetReference(indices))
            fixed (uint* cornerPointer = &MemoryMarshal.GetReference(cornerCounts))
            fixed (byte* areaPointer = &MemoryMarshal.GetReference(areas))
            fixed (ThrongNavLink* linkPointer = &MemoryMarshal.GetReference(links))
            {
                def.Vertices = vertexPointer;
                def.VertexCount = (nuint)vertices.Length;
                def.Indices = indexPointer;
                def.IndexCount = (nuint)indices.Length;
                def.CornerCounts = cornerCounts.IsEmpty ? null : cornerPointer;
                def.Areas = areas.IsEmpty ? null : areaPointer;
                def.PolygonCount = (nuint)polygons;
                def.Links = linkPointer;
                def.LinkCount = (nuint)links.Length;
                return convention.HasValue ? CreateIn(convention.Value, def) : Create(def);
            }
        }
    }
}
