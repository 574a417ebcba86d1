using System;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text.RegularExpressions;
using Throng;

/// <summary>Prints C that compiles only if the runtime lays out each of throng.h's structs as the C compiler does.</summary>
static class Layouts
{
    const BindingFlags AnyField = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;

    public static void Print(string header)
    {
        Console.WriteLine("#include <throng.h>");
        MatchCollection structs = Regex.Matches(header, @"typedef struct (\w+) \{");
        Checks.Require(structs.Count > 0, "the header has structs");
        foreach (string name in structs.Select(match => match.Groups[1].Value))
        {
            Type type = typeof(Native).Assembly.GetType("Throng." + name, throwOnError: true);
            Assert($"sizeof({name}) == {Marshal.SizeOf(type)}");
            foreach (FieldInfo field in type.GetFields(AnyField))
            {
                string member = Regex.Replace(field.Name, "(?<!^)[A-Z]", "_$0").ToLowerInvariant();
                Assert($"offsetof({name}, {member}) == {Marshal.OffsetOf(type, field.Name)}");
                Assert($"sizeof((({name}*)0)->{member}) == {BlittableSize(field.FieldType)}");
            }
        }
    }

    static void Assert(string claim) => Console.WriteLine($"_Static_assert({claim}, \"{claim}\");");

    /// <summary>Fails for a type that the runtime would convert on its way to C, and not just copy.</summary>
    static int BlittableSize(Type type)
    {
        if (type.IsPointer) return IntPtr.Size;
        if (type.IsEnum) return BlittableSize(Enum.GetUnderlyingType(type));
        Checks.Require(type.IsValueType && type != typeof(bool) && type != typeof(char), $"{type} is blittable");
        if (!type.IsPrimitive)
            foreach (FieldInfo field in type.GetFields(AnyField)) BlittableSize(field.FieldType);
        return Marshal.SizeOf(type);
    }
}
