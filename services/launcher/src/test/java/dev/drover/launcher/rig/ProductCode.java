package dev.drover.launcher.rig;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;

/** All of Drover's classes but its tests. Reading them takes seconds, so the tests share them. */
public final class ProductCode {
  public static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.drover");

  private ProductCode() {}
}
