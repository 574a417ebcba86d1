using System;

namespace Throng
{
    /// <summary>The engine's profiler. Zones come from every worker at once; each opens and closes on one.</summary>
    public interface IHostProfiler
    {
        /// <summary>A chunk of a job, or a part of one. The name is UTF-8.</summary>
        void BeginZone(ReadOnlySpan<byte> name);

        /// <summary>Closes the innermost zone, which worked on this many things.</summary>
        void EndZone(ReadOnlySpan<byte> name, uint items);
    }

    /// <summary>A profiler in one world.</summary>
    sealed unsafe class AddedProfiler
    {
        static readonly Callback<ThrongProfilerBeginZone> begin = new Callback<ThrongProfilerBeginZone>(OnBegin);
        static readonly Callback<ThrongProfilerEndZone> end = new Callback<ThrongProfilerEndZone>(OnEnd);
        static readonly Callback<ThrongInnerZoneHooksBegin> beginInner = new Callback<ThrongInnerZoneHooksBegin>(OnBeginInner);
        static readonly Callback<ThrongInnerZoneHooksEnd> endInner = new Callback<ThrongInnerZoneHooksEnd>(OnEndInner);

        readonly IHostProfiler profiler;
        readonly Faults faults;

        public AddedProfiler(IHostProfiler profiler, Faults faults)
        {
            this.profiler = profiler;
            this.faults = faults;
        }

        /// <summary>A context of zero stops profiling.</summary>
        public static void Send(IntPtr world, IntPtr context)
        {
            var outer = new ThrongProfiler { Context = context, BeginZone = begin.Pointer, EndZone = end.Pointer };
            var inner = new ThrongInnerZoneHooks { Begin = beginInner.Pointer, End = endInner.Pointer };
            ThrongError error;
            ThrongProfiler* hooks = context == IntPtr.Zero ? null : &outer;
            Check.Status(Native.throng_set_profiler_with_inner_zones(world, hooks, &inner, &error), &error);
        }

        static ulong Begin(IntPtr context, ThrongText name)
        {
            var self = CallbackContext.Target<AddedProfiler>(context);
            try { self.profiler.BeginZone(name.AsSpan()); }
            catch (Exception fault) { self.faults.Keep(fault); }
            return 0;
        }

        static void End(IntPtr context, ThrongText name, uint items)
        {
            var self = CallbackContext.Target<AddedProfiler>(context);
            try { self.profiler.EndZone(name.AsSpan(), items); }
            catch (Exception fault) { self.faults.Keep(fault); }
        }

        [MonoPInvokeCallback(typeof(ThrongProfilerBeginZone))]
        static ulong OnBegin(IntPtr context, ThrongZone* zone) => Begin(context, zone->Name);

        [MonoPInvokeCallback(typeof(ThrongProfilerEndZone))]
        static void OnEnd(IntPtr context, ThrongZone* zone, ulong token, uint items) => End(context, zone->Name, items);

        [MonoPInvokeCallback(typeof(ThrongInnerZoneHooksBegin))]
        static ulong OnBeginInner(IntPtr context, ThrongInnerZone* zone) => Begin(context, zone->Name);

        [MonoPInvokeCallback(typeof(ThrongInnerZoneHooksEnd))]
        static void OnEndInner(IntPtr context, ThrongInnerZone* zone, ulong token, uint items) => End(context, zone->Name, items);
    }
}
