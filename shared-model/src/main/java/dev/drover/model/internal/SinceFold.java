package dev.drover.model.internal;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * The first version of the fold that gets this right. It marks a record type, an enum's constant,
 * or a method of a record, such as a component. A method counts if it returns anything but null or
 * false. {@link FoldVersions} reads the marks.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.FIELD, ElementType.METHOD})
public @interface SinceFold {
  int value();
}
