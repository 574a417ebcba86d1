using System;

namespace Throng
{
    /// <summary>Answers rays in place of the built-in level.</summary>
    public interface IHostRays
    {
        /// <summary>Called from any worker, several at once. Hits start as misses.</summary>
        void ClosestHits(ReadOnlySpan<ThrongRay> rays, Span<ThrongRayHit> hits);
    }

    /// <summary>Answers sweeps in place of the built-in level.</summary>
    public interface IHostSweeps
    {
        /// <summary>Called from any worker, several at once. Hits start as misses.</summary>
        void SweepCapsules(ReadOnlySpan<ThrongSweep> sweeps, Span<ThrongSweepHit> hits);
    }

    /// <summary>The engine's physics. The built-in geometry answers for a part that is null.</summary>
    public sealed unsafe class HostPhysics
    {
        static readonly Callback<ThrongPhysicsClosestHits> closestHits = new Callback<ThrongPhysicsClosestHits>(OnRays);
        static readonly Callback<ThrongPhysicsSweepCapsules> sweepCapsules = new Callback<ThrongPhysicsSweepCapsules>(OnSweeps);

        internal readonly Faults Faults = new Faults();
        readonly IHostRays rays;
        readonly IHostSweeps sweeps;

        public HostPhysics(IHostRays rays, IHostSweeps sweeps)
        {
            this.rays = rays;
            this.sweeps = sweeps;
        }

        internal ThrongPhysics ToNative(IntPtr context) => new ThrongPhysics
        {
            Context = context,
            ClosestHits = rays == null ? IntPtr.Zero : closestHits.Pointer,
            SweepCapsules = sweeps == null ? IntPtr.Zero : sweepCapsules.Pointer,
        };

        [MonoPInvokeCallback(typeof(ThrongPhysicsClosestHits))]
        static void OnRays(IntPtr context, ThrongRay* rays, ThrongRayHit* hits, nuint count)
        {
            var self = CallbackContext.Target<HostPhysics>(context);
            var asked = new ReadOnlySpan<ThrongRay>(rays, (int)count);
            try { self.rays.ClosestHits(asked, new Span<ThrongRayHit>(hits, asked.Length)); }
            catch (Exception fault) { self.Faults.Keep(fault); }
        }

        [MonoPInvokeCallback(typeof(ThrongPhysicsSweepCapsules))]
        static void OnSweeps(IntPtr context, ThrongSweep* sweeps, ThrongSweepHit* hits, nuint count)
        {
            var self = CallbackContext.Target<HostPhysics>(context);
            var asked = new ReadOnlySpan<ThrongSweep>(sweeps, (int)count);
            try { self.sweeps.SweepCapsules(asked, new Span<ThrongSweepHit>(hits, asked.Length)); }
            catch (Exception fault) { self.Faults.Keep(fault); }
        }
    }
}
